/** A process that uses the store at `argv[2]` as the role `argv[3]` says, and prints a line of JSON for each step. */
import { rmSync, writeFileSync, writeSync } from "node:fs";
import * as Effect from "effect/Effect";
import { sqliteStorage } from "../../src/adapters/storage/sqlite/layer.js";
import { Storage } from "../../src/services/ports/storage.js";

const [path = "", role = ""] = process.argv.slice(2);
const say = (what: unknown) => writeSync(1, `${JSON.stringify(what)}\n`);
const put = (key: string, value: unknown, more = {}) => ({ op: "put" as const, space: "s", key, value, ...more });
const outcome = (effect) => Effect.match(effect, { onSuccess: () => "ok", onFailure: (error: any) => error.code });

const roles: Record<string, (store: Storage["Type"]) => Generator<any, unknown, any>> = {
  *writeForever(store) {
    const claim = yield* store.claim("job");
    for (let n = 0; ; n++) {
      yield* store.commit([put(`a${n}`, "x".repeat(5_000)), put(`b${n}`, n)], claim);
      say(n);
    }
  },
  *hold(store) {
    say(yield* store.claim("job"));
    yield* Effect.never;
  },
  *count(store) {
    for (let done = 0; done < 100; ) {
      const found: any = yield* store.get("s", "n");
      if (yield* store.commit([put("n", (found?.value ?? 0) + 1, { ifRevision: found?.revision ?? null })])) done++;
    }
  },
  *fillDisk(store) {
    const fill = () => Effect.ignore(Effect.try(() => writeFileSync(`${path}.filler`, Buffer.alloc(2 ** 22))));
    for (const key of ["first", "second"]) {
      yield* fill();
      say(yield* outcome(store.commit([put("lost", "x".repeat(100_000))])));
      rmSync(`${path}.filler`);
      say(yield* outcome(store.commit([put(key, 1)])));
    }
    say((yield* store.list("s")).map(({ key }) => key));
  },
  *writeAsNobody(store) {
    yield* Effect.promise(() => import("libsql"));
    if (process.getuid?.() === 0) process.setuid?.(65534);
    say(yield* outcome(store.commit([put("a", 1)])));
  },
};

const program: any = Effect.flatMap(Storage, (store) => Effect.gen(() => roles[role](store)));
await Effect.runPromise(Effect.provide(Effect.scoped(program), sqliteStorage(path)) as Effect.Effect<void>);
