import { execFileSync } from "node:child_process";
import { chownSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { PASSWORD, startPostgres } from "../../bench/hosts/postgres.mjs";
import { filledIn } from "../../src/adapters/storage/backend.js";
import { Connection } from "../../src/adapters/storage/postgres/connection.js";
import { FORMAT } from "../../src/adapters/storage/postgres/format.js";
import { commitWrites, getRecord, listRecords, sweepRecords } from "../../src/adapters/storage/postgres/records.js";
import { serverOf } from "../../src/adapters/storage/postgres/server.js";
import { lockTable, openStore, put, untilWaiting, waiting } from "./stores.js";
import { newDatabase, sql, wireTo } from "./support.js";

const QUICK = { presenceTimeoutMs: 2_000 };

const keysOf = (records) => records.map(({ key }) => key);
const serverAt = (url: string) => (serverOf({ url }) as any).right;
const backendsOf = (url: string, id: string) =>
  sql(url, "SELECT pid FROM pg_stat_activity WHERE application_name LIKE $1", [`chela ${id}%`]);

/** A host behind a wire, and one that is not. */
const pair = async (settings = {}) => {
  const url = await newDatabase();
  const wire = await wireTo(url);
  const [near, far] = [await openStore(url), await openStore(wire.url, settings)];
  await expect.poll(near.link.others).toEqual([far.link.id()]);
  return { url, wire, near, far };
};

describe("the format", () => {
  it("is made once by hosts that start together", async () => {
    const url = await newDatabase();
    const stores = await Promise.all(Array.from({ length: 5 }, () => openStore(url)));
    expect(await Promise.all(stores.map((store, n) => store.commit([put(`k${n}`)])))).toEqual(Array(5).fill(true));
    expect(await sql(url, "SELECT version FROM chela.store_format")).toEqual([{ version: FORMAT }]);
  });

  it.each(Array.from({ length: FORMAT }, (_, n) => n + 1))("%i opens from its sample", async (format) => {
    const url = await newDatabase();
    await sql(url, readFileSync(join(import.meta.dirname, "samples", `format-${format}.sql`), "utf8"));
    const store = await openStore(url);
    const [first, second] = await store.list({ orderBy: "rank" });
    expect([first, second]).toMatchObject([
      { key: "é\0", value: { z: 1, a: ["😀"] }, rank: -1 },
      { key: "a", value: "kept", expiresAtMs: 4102444800000 },
    ]);
    expect(await store.commit([put("a", 2, { ifRevision: second.revision })], await store.claim("job"))).toBe(true);
    expect((await store.list())[0].revision).toBeGreaterThan(Math.max(first.revision, second.revision));
  });

  it("of a newer Chela stops a running host, and is refused untouched", async () => {
    const url = await newDatabase();
    const running = await openStore(url);
    await sql(url, "UPDATE chela.store_format SET version = version + 1");
    await expect.poll(running.link.isUp).toBe(false);
    expect((await running.commit([put("a")])).message).toMatch(/newer Chela/);
    expect((await openStore(url)).refusal.code).toBe("storage_too_new");
    expect(await sql(url, "SELECT version FROM chela.store_format")).toEqual([{ version: FORMAT + 1 }]);
  });

  it("is not laid into another program's schema", async () => {
    const url = await newDatabase();
    await sql(url, "CREATE SCHEMA chela; CREATE TABLE chela.records (id int)");
    expect((await openStore(url)).refusal.code).toBe("storage_foreign");
    expect(await sql(url, "SELECT FROM pg_class WHERE relnamespace = 'chela'::regnamespace")).toHaveLength(1);
  });
});

describe("records", () => {
  it("may have names far longer than an index row, which keep their order", async () => {
    const store = await openStore(await newDatabase());
    const long = Array.from({ length: 300 }, () => crypto.randomUUID()).join("");
    const keys = [long.slice(0, 1023), long.slice(0, 1024), long, ...[..."abcde"].map((end) => long + end), "z"];
    await store.commit(keys.toReversed().map((key) => put(key, 1, { space: long })));
    expect(keysOf(await store.list({}, long))).toEqual(keys);
    expect(keysOf(await store.list({ orderBy: "rank", descending: true }, long))).toEqual(keys.toReversed());
    expect(keysOf(await store.list({ fromKey: `${long}b`, beforeKey: `${long}d` }, long))).toEqual(keys.slice(4, 6));
    expect(await store.commit([put(`${long}a`, 2, { space: long, ifRevision: null })])).toBe(false);
    expect(await store.claim(long)).toMatchObject({ name: long });
  });

  it("are written in any order by many hosts with no deadlock, and by the ten thousand", async () => {
    const { near, far } = await pair();
    const writes = [..."abcdefgh"].flatMap((key) => [put(key), put(key, 1, { space: "t" })]);
    const shapes = [
      writes,
      writes.toReversed(),
      [...writes, { op: "clear", space: "s" }],
      [{ op: "clear", space: "t" }, put("a")],
    ];
    const commits = Array.from({ length: 80 }, (_, n) => (n % 3 ? near : far).commit(shapes[n % 4]));
    expect(new Set(await Promise.all(commits))).toEqual(new Set([true]));
    expect(await near.commit(Array.from({ length: 10_000 }, (_, n) => put("k", 1, { space: `s${n}` })))).toBe(true);
  });

  it("that have expired are deleted after a commit, batch by batch", async () => {
    const url = await newDatabase();
    const store = await openStore(url);
    await store.commit([put("kept"), ...Array.from({ length: 1_200 }, (_, n) => put(`k${n}`, 1, { expiresAtMs: 1 }))]);
    await expect.poll(() => sql(url, "SELECT value FROM chela.records LIMIT 2")).toEqual([{ value: '"kept"' }]);
  });

  it("cost a few pages each in a large space, by plans made when it was empty and by fresh ones", async () => {
    const url = await newDatabase();
    await (await openStore(url)).close();
    await sql(url, "ALTER TABLE chela.records SET (autovacuum_enabled = off); ANALYZE chela.records");
    const connection = new Connection(serverAt(url), "test");
    onTestFinished(() => connection.end());
    await connection.open();
    const queries: any[] = [
      ...[{}, { orderBy: "rank" }].flatMap((order) => [
        { ...order, limit: 3 },
        { ...order, limit: 3, descending: true },
        { ...order, keyPrefix: "k1999" },
        { ...order, minRank: 15_000, maxRank: 15_003 },
      ]),
      { fromKey: "k5", limit: 3 },
      { orderBy: "rank", descending: true, maxRank: 9_000, limit: 1 },
    ];
    const sender = { host: undefined, name: "test", serial: 1 };
    const statements = [
      ...queries.map((query) => listRecords("s", filledIn(query) as any, 0)),
      getRecord("s", "k777", 0),
      sweepRecords(0),
      commitWrites(
        sender,
        [put("k8", "1", { rank: 0 }), { op: "delete", space: "s", key: "x", ifRevision: null }],
        undefined,
        0,
      ),
      commitWrites(sender, [{ op: "clear", space: "t" }], undefined, 0),
    ];
    const ask = (text: string) => connection.run({ text, read: (rows) => Number(rows[0]?.[0]) });
    const pages = () =>
      ask("SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class WHERE relnamespace = 'chela'::regnamespace");
    const dearest = async () => {
      const costs: number[] = [];
      await ask("BEGIN");
      for (const statement of statements) {
        const before = await pages();
        await connection.run(statement as any);
        costs.push((await pages()) - before);
      }
      await ask("ROLLBACK");
      return Math.max(...costs);
    };
    await dearest();
    await sql(
      url,
      "INSERT INTO chela.records (space, key, rank, value) SELECT 's', ('k' || n)::bytea, n, '1' FROM generate_series(1, 20000) n",
    );
    expect(await dearest()).toSatisfy((cost: number) => cost > 0 && cost < 60);
    await sql(url, "ANALYZE chela.records");
    expect(await dearest()).toBeLessThan(60);
  });
});

describe("a claim", () => {
  it.each(["cut", "stall"] as const)("is taken over after a %s, and its holder comes back fenced", async (how) => {
    const { url, wire, near, far } = await pair(QUICK);
    const [id, claim] = [far.link.id(), await far.claim("job")];
    await far.claim("forgotten");
    wire[how]();
    await expect.poll(() => near.claim("job")).toMatchObject({ name: "job" });
    await expect.poll(far.link.isUp).toBe(false);
    expect((await far.commit([put("a")], claim)).code).toBe("storage_unavailable");
    await expect.poll(() => backendsOf(url, id)).toEqual([]);
    await expect.poll(() => sql(url, "SELECT FROM chela.claims")).toHaveLength(1);
    wire.mend();
    await expect.poll(far.link.isUp).toBe(true);
    expect(far.link.id()).not.toBe(id);
    expect((await far.commit([put("a")], claim)).code).toBe("storage_claim_lost");
    expect(far.signals.map(({ type }) => type).filter((type) => type !== "hosts")).toEqual(["up", "down", "up"]);
  });

  it("is fenced by the server, for a holder that does not know that it has left", async () => {
    const { url, wire, near, far } = await pair();
    const [host, claim] = [far.link.id(), await far.claim("job")];
    const connection = new Connection(serverAt(url), "test");
    onTestFinished(() => connection.end());
    await connection.open();
    const commit = (under) => connection.run(commitWrites({ host, name: "test", serial: 1 }, [], under, 0));
    expect(await commit(claim)).toBe("done");
    wire.cut();
    await expect.poll(near.link.others).toEqual([]);
    expect(await commit(claim)).toBe("claim-lost");
    await expect(commit(undefined)).rejects.toThrow(/expelled/);
  });

  it("is not taken over between a commit's check and its writes", async () => {
    const url = await newDatabase();
    const [holder, taker] = [await openStore(url), await openStore(url)];
    const [host, claim] = [holder.link.id(), await holder.claim("job")];
    const connection = new Connection(serverAt(url), "test");
    onTestFinished(() => connection.end());
    await connection.open();
    const free = await lockTable(url, "records");
    const commit = connection.run(
      commitWrites({ host, name: "test", serial: 1 }, [put("a", "1", { rank: 0 })], claim, 0),
    );
    await untilWaiting(url, "commit_writes");
    await holder.link.close();
    const taken = taker.claim("job").then(() => taker.value("a"));
    await untilWaiting(url, "take_claim");
    await free();
    expect([await commit, await taken]).toEqual(["done", 1]);
  });

  it("whose release failed is released later", async () => {
    const { url, near, far } = await pair();
    let free: any;
    const held = far.holding("job", async () => {
      free = await lockTable(url, "claims");
    });
    await untilWaiting(url, "AND token =");
    await sql(url, `SELECT pg_cancel_backend(pid) ${waiting("AND token =")}`);
    await held;
    await free();
    await expect.poll(() => near.claim("job")).toMatchObject({ name: "job" });
    expect(far.link.tally.outages).toBe(0);
  });
});

describe("a commit whose answer is lost", () => {
  it("gives true if it was stored", async () => {
    const { url, wire, near, far } = await pair();
    const free = await lockTable(url, "records");
    const commit = far.commit([put("a")]);
    await untilWaiting(url, "commit_writes");
    wire.stall();
    await free();
    await expect.poll(() => near.value("a")).toBe("a");
    wire.cut();
    wire.mend();
    expect(await commit).toBe(true);
  });

  it("is ended if it is still under way, and then did not happen", async () => {
    const { url, wire, near, far } = await pair();
    const free = await lockTable(url, "records");
    const commit = far.commit([put("a")]);
    await untilWaiting(url, "commit_writes");
    wire.cut();
    wire.mend();
    expect((await commit).code).toBe("storage_unavailable");
    expect(await sql(url, `SELECT ${waiting("commit_writes")}`)).toEqual([]);
    await free();
    expect(await near.value("a")).toBeUndefined();
  });

  it("says so if the server cannot be asked, and does not land when it arrives late", async () => {
    const url = await newDatabase();
    const wire = await wireTo(url);
    const store = await openStore(wire.url, QUICK);
    const id = store.link.id();
    await Promise.all([store.commit([put("first")]), store.list(), store.list()]);
    wire.stall();
    expect((await store.commit([put("late")])).code).toBe("storage_outcome_unknown");
    wire.mend();
    await expect.poll(() => backendsOf(url, id)).toEqual([]);
    await expect.poll(() => store.list()).toMatchObject([{ key: "first" }]);
  });
});

describe("a synchronous commit", () => {
  it("is given up by the server under a lock, and has an unknown outcome in silence", async () => {
    const { url, wire, near, far } = await pair();
    // The wire runs on this thread, so nothing passes it during the call: the thread cannot even connect.
    expect(far.commitAtOnce([put("never")]).code).toBe("storage_unavailable");
    wire.cut();
    await expect.poll(() => near.commitAtOnce([put("a")])).toBe(true);
    const free = await lockTable(url, "records");
    expect(near.commitAtOnce([put("b")]).code).toBe("storage_unavailable");
    await free();
    const [{ pid }] = await sql(url, "SELECT pid FROM pg_stat_activity WHERE application_name LIKE $1", [
      `chela ${near.link.id()} %-%`,
    ]);
    process.kill(pid, "SIGSTOP");
    const silent = near.commitAtOnce([put("c")]);
    process.kill(pid, "SIGCONT");
    expect(silent.code).toBe("storage_outcome_unknown");
    await expect.poll(() => near.commitAtOnce([put("d")])).toBe(true);
    expect(keysOf(await near.list()).filter((key) => key !== "c")).toEqual(["a", "d"]);
  });
});

describe("the link", () => {
  it("carries messages of any length in order, to all or to one, and not to another database", async () => {
    const url = await newDatabase();
    const [a, b, c] = [await openStore(url), await openStore(url), await openStore(url)];
    const stranger = await openStore(await newDatabase());
    const texts = [
      "same",
      "same",
      "",
      "\0\ud800",
      "😀é".repeat(200_000),
      ...Array.from({ length: 500 }, (_, n) => `${n}`),
    ];
    for (const [n, text] of texts.entries()) c.link.send(text, n % 3 === 2 ? a.link.id() : undefined);
    await c.close();
    await expect.poll(() => a.heard().length).toBe(texts.length);
    expect(a.heard()).toEqual(texts);
    await expect.poll(b.heard).toEqual(texts.filter((_, n) => n % 3 !== 2));
    const first = a.signals.findIndex(({ type }) => type === "message");
    expect(a.signals[first - 1].ids).toContain(a.signals[first].from);
    await expect.poll(a.link.others).toEqual([b.link.id()]);
    expect([c.heard(), stranger.signals]).toEqual([[], [{ type: "up" }]]);
    expect([await a.claim("job"), await stranger.claim("job")]).toMatchObject([{ name: "job" }, { name: "job" }]);
  });

  it("drops what is beyond its backlog", async () => {
    const url = await newDatabase();
    const [a, b] = [await openStore(url), await openStore(url)];
    for (const text of ["x".repeat(100), "y".repeat(2 ** 25), "last"]) b.link.send(text);
    await expect.poll(() => a.heard().map(({ length }) => length)).toEqual([100, 4]);
  });

  it("expels a paused host whose backend is stuck sending to it", async () => {
    const { url, wire, near, far } = await pair({ presenceTimeoutMs: 600_000 });
    const watcher = await openStore(url, { presenceTimeoutMs: 4_000 });
    const id = far.link.id();
    wire.stall();
    near.link.send("x".repeat(16e6), id);
    await expect.poll(() => watcher.link.others().includes(id), { timeout: 60_000 }).toBe(false);
  });

  it("outlasts a blocked event loop, and knows at once when the block outlasted its presence", async () => {
    const store = await openStore(await newDatabase(), { presenceTimeoutMs: 4_000 });
    const block = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    const claim = await store.claim("job");
    block(2_000);
    expect(await store.commit([], claim)).toBe(true);
    block(4_100);
    expect(store.link.isUp()).toBe(false);
  });
});

describe("a server", () => {
  const own = async () => {
    const server = await startPostgres({ fsync: "off" });
    onTestFinished(server.remove);
    const configure = (...lines: string[]) => {
      server.stop();
      writeFileSync(join(server.folder, "data", "postgresql.conf"), `${lines.join("\n")}\n`, { flag: "a" });
    };
    return { ...server, configure };
  };

  it("is waited for at the start, after a crash, and while it is a standby", async () => {
    const server = await own();
    server.stop();
    const store = await openStore(server.url);
    expect([store.refusal, (await store.list()).code]).toEqual([undefined, "storage_unavailable"]);
    server.start();
    await expect.poll(() => store.commit([put("a")])).toBe(true);
    await store.claim("job");
    server.stop("immediate");
    server.start();
    await expect.poll(() => store.claim("job")).toMatchObject({ name: "job" });
    expect(await store.value("a")).toBe("a");

    server.stop();
    writeFileSync(join(server.folder, "data", "standby.signal"), "");
    server.start();
    expect((await openStore(server.url)).refusal).toMatchObject({ code: "storage_read_only" });
    await sql(server.url, "SELECT pg_promote()");
    await expect.poll(() => store.commit([put("b")])).toBe(true);
  });

  it("is reached over TLS as sslmode says", async () => {
    const server = await own();
    const refusal = async (query: string) => (await openStore(`${server.url}?${query}`)).refusal?.message;
    expect(await refusal("sslmode=require")).toMatch(/over TLS .*does not support SSL/);
    const serves = async (query: string) => {
      const store = await openStore(`${server.url}?${query}`);
      expect([await store.commit([put("a")]), store.commitAtOnce([put("b")])]).toEqual([true, true]);
      await store.close();
    };
    await serves("sslmode=prefer&channel_binding=prefer&application_name=mine&connect_timeout=10");
    expect(await refusal("sslmode=prefer&channel_binding=require")).toMatch(/does not support SSL/);
    const [key, cert] = ["server.key", "server.crt"].map((name) => join(server.folder, "data", name));
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=elsewhere".split(" ");
    execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "pipe" });
    chownSync(key, statSync(server.folder).uid, statSync(server.folder).gid);
    server.configure("ssl = on");
    const methods = { trust: "trust", clear: "password", all: "scram-sha-256" };
    const rules = Object.entries(methods).map(([user, method]) => `hostssl all ${user} 127.0.0.1/32 ${method}\n`);
    writeFileSync(join(server.folder, "data", "pg_hba.conf"), rules.join(""));
    server.start();
    expect(await refusal("sslmode=disable")).toMatch(/refuses this user .*no encryption/);
    expect(await refusal("sslmode=verify-full")).toMatch(/over TLS .*self.signed/);
    expect(await refusal(`sslmode=verify-full&sslrootcert=${cert}`)).toMatch(/over TLS .*does not match/);
    expect(await refusal("sslmode=verify-full&sslrootcert=system")).toMatch(/over TLS .*self.signed/);
    const bound = "sslmode=require&channel_binding=require";
    for (const query of ["sslmode=prefer", "sslmode=require", bound, `sslmode=verify-ca&sslrootcert=${cert}`]) {
      await serves(query);
    }
    await sql(`${server.url}?sslmode=no-verify`, "CREATE ROLE trust LOGIN; CREATE ROLE clear LOGIN");
    for (const user of ["trust", "clear"]) expect(await refusal(`${bound}&user=${user}`)).toMatch(/no channel binding/);
  });

  it("needs to give a role only a schema of its own, and two connections", async () => {
    const url = await newDatabase();
    const role = new URL(url).pathname.slice(1);
    await sql(url, `CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}' CONNECTION LIMIT 2`);
    const asRole = url.replace("chela:", `${role}:`);
    const left = () =>
      expect.poll(() => sql(url, "SELECT FROM pg_stat_activity WHERE usename = $1", [role])).toEqual([]);
    expect((await openStore(asRole)).refusal.message).toMatch(/too few privileges/);
    await sql(url, `CREATE SCHEMA chela AUTHORIZATION ${role}`);
    await left();
    const store = await openStore(asRole);
    expect(await Promise.all([..."abcde"].map((key) => store.commit([put(key)])))).toEqual(Array(5).fill(true));
    expect(await (await openStore(asRole)).list()).toMatchObject({
      code: "storage_unavailable",
      message: expect.stringMatching(/has too many connections/),
    });
  });

  it("must speak UTF-8", async () => {
    const url = await newDatabase();
    await sql(url, `CREATE DATABASE ${new URL(url).pathname.slice(1)}_l ENCODING LATIN1 TEMPLATE template0`);
    expect((await openStore(`${url}_l`)).refusal.code).toBe("storage_unsupported");
  });

  it("whose disk is full says so, and the host goes on", async () => {
    const url = await newDatabase();
    const store = await openStore(url);
    await sql(
      url,
      `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
       CREATE TRIGGER no_room BEFORE INSERT ON chela.records FOR EACH ROW WHEN (NEW.key = 'big') EXECUTE FUNCTION no_room()`,
    );
    expect((await store.commit([put("a"), put("big")])).code).toBe("storage_full");
    expect([await store.commit([put("b")]), keysOf(await store.list())]).toEqual([true, ["b"]]);
  });
});
