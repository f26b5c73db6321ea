import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import pg from "pg";
import { inject, onTestFinished } from "vitest";

/** The rows that one statement gives. */
export const sql = async (url: string, text: string, values: unknown[] = []) => {
  const client = new pg.Client(url);
  await client.connect();
  return client
    .query(text, values)
    .then(({ rows }) => rows)
    .finally(() => client.end());
};

/** The URL of a new, empty database. */
export const newDatabase = async () => {
  const url = new URL(inject("postgres"));
  const name = `test_${crypto.randomUUID().replaceAll("-", "")}`;
  await sql(url.href, `CREATE DATABASE ${name}`);
  url.pathname = name;
  return url.href;
};

/** One replica's way to the database. `cut` closes its connections and refuses new ones; `stall` leaves them open and mute. */
export const wireTo = async (database: string) => {
  const url = new URL(database);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  let state: "open" | "cut" | "stalled" = "open";
  const server = createServer({ noDelay: true }, (near) => {
    if (state === "cut") return void near.destroy();
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("data", (data) => to.write(data)).on("error", () => {});
      from.on("close", () => sockets.delete(from) && to.end());
      if (state === "stalled") from.pause();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const become = (next: typeof state, each: (socket: Socket) => unknown) => () => {
    state = next;
    sockets.forEach(each);
  };
  const cut = become("cut", (socket) => socket.destroy());
  onTestFinished(() => {
    cut();
    server.close();
  });
  url.port = String((server.address() as any).port);
  return {
    url: url.href,
    cut,
    stall: become("stalled", (socket) => socket.pause()),
    mend: become("open", (socket) => socket.resume()),
  };
};
