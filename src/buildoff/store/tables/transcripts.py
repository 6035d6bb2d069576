"""What a run's model was told and what it said."""

from sqlalchemy import Column, Integer, LargeBinary, Table

from buildoff.store.tables.base import metadata, reference, required

transcripts = Table(
    "transcripts",
    metadata,
    reference("run_id", "runs", primary_key=True),
    Column("position", Integer, primary_key=True),
    # Deflated JSON. A row for each message, so that keeping a turn does not rewrite the rest.
    required("entry", LargeBinary),
    required("bytes_so_far", Integer),
)
