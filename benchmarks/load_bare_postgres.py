"""The floor of `bare.py`, on PostgreSQL: `python benchmarks/load_bare_postgres.py URL PORT`."""

import json
import sys
from typing import Any

import uvicorn
from fastapi import FastAPI
from psycopg_pool import ConnectionPool

app = FastAPI()
pool = ConnectionPool(sys.argv[1], min_size=10, kwargs={"autocommit": True}, open=True)


@app.post("/insert")
def insert(body: dict[str, Any]) -> dict[str, Any]:
    with pool.connection() as db:
        row = db.execute("INSERT INTO rows (body) VALUES (%s) RETURNING id", [json.dumps(body)])
        return {"id": row.fetchall()[0][0]}


with pool.connection() as db:
    db.execute("CREATE TABLE rows (id serial PRIMARY KEY, body text)")
uvicorn.run(app, port=int(sys.argv[2]), log_level="warning", access_log=False)
