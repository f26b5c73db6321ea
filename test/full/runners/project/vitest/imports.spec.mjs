import { test } from "vitest";
import { importTests } from "../import-tests.mjs";

importTests(test);
