"""From Parquet to Parquet: keeps the valid files, and writes a row for each of their functions."""

import argparse
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

import umbel
from umbel.tables import Extract

QUERIES = {"sysy": "(funcDef) @function", "cuda": "(functionDefinition) @function"}


def make_step(language: str, threads: int | None = None) -> Extract:
    """The input has the columns `path` and `content`."""
    parser = umbel.Parser.from_language(language, threads=threads)
    return Extract(parser, "content", QUERIES[language], keep=["path"], keep_invalid=False)


def run_locally(step: Extract, source: Path, target: Path) -> None:
    dataset = ds.dataset(source)
    target.mkdir(parents=True, exist_ok=True)
    schema = step(dataset.schema.empty_table()).schema
    with pq.ParquetWriter(target / "functions.parquet", schema) as writer:
        for batch in dataset.to_batches(columns=["path", "content"]):
            writer.write_table(step(pa.table(batch)))


def run_on_ray(step: Extract, source: Path, target: Path) -> None:
    import ray

    files = ray.data.read_parquet(str(source.resolve()))
    files.map_batches(step, batch_format="pyarrow").write_parquet(str(target.resolve()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a Parquet file, or a folder of them")
    parser.add_argument("target", type=Path, help="the folder to write")
    parser.add_argument("--language", choices=QUERIES, default="sysy")
    parser.add_argument("--ray", action="store_true", help="run on a Ray cluster")
    args = parser.parse_args()
    if args.ray:
        run_on_ray(make_step(args.language, threads=1), args.source, args.target)
    else:
        run_locally(make_step(args.language), args.source, args.target)


if __name__ == "__main__":
    main()
