"""Times Umbel against warm, tuned ANTLR Java on any grammar and inputs."""
