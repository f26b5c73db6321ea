import { join } from "node:path";
import { memoryStorage } from "../../src/adapters/storage/memory.js";
import { sqliteStorage } from "../../src/adapters/storage/sqlite/layer.js";
import { scratch } from "../support/scratch.js";
import { storageContract } from "./contract.js";

storageContract("memory", memoryStorage);
storageContract("SQLite", () => sqliteStorage(join(scratch(), "it's 100% odd? #é", "chela.sqlite")));
