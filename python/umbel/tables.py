"""Steps from one pyarrow table to the next. They pickle, so Ray's `map_batches` takes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from ._umbel import Parser


@dataclass(frozen=True)
class Check:
    """Adds `ok`, `error`, `line` and `column`, or with `keep_invalid=False` drops the bad rows."""

    parser: Parser
    column: str
    keep_invalid: bool = True

    def __call__(self, table: pa.Table) -> pa.Table:
        verdicts = pa.table(self.parser.check_batch(table[self.column]))
        return (
            _beside(table, verdicts)
            if self.keep_invalid
            else _without_views(table).filter(verdicts["ok"])
        )


@dataclass(frozen=True)
class Extract:
    """Gives the rows of `Parser.query_batch`, each with the `keep` columns of its input."""

    parser: Parser
    column: str
    query: str
    keep: Sequence[str] = ()
    keep_invalid: bool = True

    def __post_init__(self) -> None:
        # A wrong query fails here, and not on each worker.
        self.parser.query_batch(self.query, [])

    def __call__(self, table: pa.Table) -> pa.Table:
        found = pa.table(self.parser.query_batch(self.query, table[self.column]))
        if not self.keep_invalid:
            found = found.filter(found["error"].is_null()).drop_columns("error")
        keep = [self.keep] if isinstance(self.keep, str) else self.keep
        own = found.drop_columns("row")
        return _beside(_without_views(table.select(keep)).take(found["row"]), own) if keep else own


def _without_views(table: pa.Table) -> pa.Table:
    """pyarrow cannot pick rows from the view types, which Polars gives it."""
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return table.cast(pa.schema(it.with_type(plain.get(it.type, it.type)) for it in table.schema))


def _beside(left: pa.Table, right: pa.Table) -> pa.Table:
    if shared := sorted(set(left.column_names) & set(right.column_names)):
        raise ValueError(f"rename the input's columns {shared}, since the result has them too")
    return pa.table([*left.columns, *right.columns], [*left.column_names, *right.column_names])
