"""Accounts, and the ways into them. Every secret is stored as its SHA-256."""

from sqlalchemy import Boolean, Column, Double, Table, Text

from buildoff.store.tables.base import metadata, reference, required, serial

accounts = Table(
    "accounts",
    metadata,
    serial(),
    required("name", Text),
    required("role", Text),
    required("suspended", Boolean),
    required("created_at", Double),
    # Without case, so that "Ada" cannot pass for "ada".
    required("folded_name", Text, unique=True),
    Column("key_sha256", Text, unique=True),
)

identities = Table(
    "identities",
    metadata,
    Column("issuer", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    reference("account_id", "accounts", index=True),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("sha256", Text, primary_key=True),
    reference("account_id", "accounts", index=True),
    required("expires_at", Double),
)

invitations = Table(
    "invitations",
    metadata,
    serial(),
    required("role", Text),
    # Set for a link that lets somebody back into the account that they have.
    reference("account_id", "accounts", nullable=True),
    required("expires_at", Double),
    Column("closed_at", Double),
    required("sha256", Text, unique=True),
)

# The anonymous voters that an account's browsers were before they signed in.
earlier_voters = Table(
    "earlier_voters",
    metadata,
    reference("account_id", "accounts", primary_key=True),
    Column("voter", Text, primary_key=True),
)
