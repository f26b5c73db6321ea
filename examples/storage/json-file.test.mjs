// Run it with `node --test examples/storage/json-file.test.mjs`, or with `bun test`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { storageContract } from "chela/testing/ports";
import { jsonFileStorage } from "./json-file.mjs";

const folder = mkdtempSync(join(tmpdir(), "json-file-"));
after(() => rmSync(folder, { recursive: true }));

const emptyStore = () => jsonFileStorage(join(folder, `${crypto.randomUUID()}.json`));

for (const { name, run } of storageContract(emptyStore, { runs: 10 })) test(name, { timeout: 60_000 }, run);
