// Places, looks into and acts on a server from `startPostgres`.
import { execFile } from "node:child_process";
import { chmodSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { findPostgres, startPostgres } from "./postgres.mjs";

/** A server whose folder is inside `parent`, so that whoever cleans that up finds it even if it never finished starting. */
export const startPostgresIn = (parent) => {
  const { env } = process;
  chmodSync(parent, 0o711);
  const before = tmpdir();
  env.TMPDIR = parent;
  return startPostgres().finally(() => {
    env.TMPDIR = before;
  });
};

/** The rows of one statement, on a connection of its own. */
export const query = async ({ url }, text) => {
  const client = new pg.Client(url).on("error", () => {});
  try {
    await client.connect();
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
};

export const connectionsTo = async (server) => {
  const others = "backend_type = 'client backend' AND pid <> pg_backend_pid()";
  return (await query(server, `SELECT pid FROM pg_stat_activity WHERE ${others}`)).length;
};

export const pidFileOf = ({ folder }) => join(folder, "data", "postmaster.pid");

/** Runs `pg_ctl`. Unlike the server's own `start` and `stop`, it lets this process go on meanwhile. */
export const control = ({ folder }, ...args) => {
  const { uid, gid } = statSync(folder);
  return promisify(execFile)(join(findPostgres(), "pg_ctl"), ["-D", "data", "-l", "log", "-w", ...args], {
    cwd: folder,
    ...(process.getuid() === 0 && { uid, gid }),
  });
};
