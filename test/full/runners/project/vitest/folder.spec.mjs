import { test } from "vitest";
import { exercise, folder } from "../exercise.mjs";

test("a folder", () => exercise(folder, 0));
