import { test } from "vitest";
import { exercise, folder } from "../exercise.mjs";
import entry from "../index.ts";

test("an entry object", () => exercise(entry, -1));
test("its folder, in the same process", () => exercise(folder, 0));
