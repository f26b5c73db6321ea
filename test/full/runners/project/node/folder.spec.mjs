import { test } from "node:test";
import { exercise, folder } from "../exercise.mjs";

test("a folder", () => exercise(folder, 0));
