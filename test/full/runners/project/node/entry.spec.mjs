import { test } from "node:test";
import { exercise } from "../exercise.mjs";
import entry from "../index.ts";

test("an entry object", () => exercise(entry, -1));
