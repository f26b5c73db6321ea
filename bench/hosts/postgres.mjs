/** A PostgreSQL server of one's own, on loopback, for the tests and the benchmark. */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const DEBIAN = "/usr/lib/postgresql";

export const PASSWORD = "the-database-password";

/** The folder of the server's programs, if they are installed. */
export const findPostgres = () =>
  [
    ...(process.env.CHELA_TEST_POSTGRES_BIN ?? process.env.PATH ?? "").split(delimiter),
    ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
  ].find((folder) => ["initdb", "pg_ctl"].every((name) => existsSync(join(folder, name))));

export const freePort = async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
};

/** `settings` are added to postgresql.conf. `stop("immediate")` is a crash, and `start` then recovers from it. */
export const startPostgres = async (settings = {}) => {
  const bin = findPostgres();
  if (!bin) throw new Error("Install PostgreSQL, or name the folder of initdb in CHELA_TEST_POSTGRES_BIN.");
  const folder = mkdtempSync(join(tmpdir(), "chela-postgres-"));
  const data = join(folder, "data");
  // The server refuses to run as root.
  const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (nobody.uid) chownSync(folder, nobody.uid, nobody.gid);
  const run = (name, ...args) => void execFileSync(join(bin, name), args, { ...nobody, cwd: folder, stdio: "pipe" });

  const port = await freePort();
  writeFileSync(join(folder, "password"), PASSWORD);
  run(
    "initdb",
    "-D",
    data,
    "-U",
    "chela",
    "--pwfile=password",
    "-A",
    "scram-sha-256",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  );
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  writeFileSync(join(data, "postgresql.conf"), lines.join(""), { flag: "a" });

  const start = () => run("pg_ctl", "-D", data, "-l", join(folder, "log"), "-w", "start");
  const stop = (mode = "fast") => run("pg_ctl", "-D", data, "-m", mode, "-w", "stop");
  const remove = () => {
    if (existsSync(join(data, "postmaster.pid"))) stop("immediate");
    rmSync(folder, { recursive: true, force: true });
  };
  start();
  return { url: `postgres://chela:${PASSWORD}@127.0.0.1:${port}/postgres`, port, folder, start, stop, remove };
};
