import { describe, it } from "vitest";
import { postgresStorage } from "../../src/adapters/storage/postgres/layer.js";
import { storageContract } from "../../src/adapters/testing/ports/public.js";
import { newDatabase, sql } from "./support.js";

describe("the storage contract, on PostgreSQL", () => {
  let database: Promise<string> | undefined;
  // A new schema costs far less than a new database.
  const emptyStore = async () => {
    database ??= newDatabase();
    await sql(await database, "DROP SCHEMA IF EXISTS chela CASCADE");
    return postgresStorage({ url: await database });
  };
  const seed = Number(process.env.SEED ?? 1);
  for (const { name, run } of storageContract(emptyStore, { seed })) it(name, run, 120_000);
});
