import { test } from "node:test";
import { importTests } from "../import-tests.mjs";

importTests(test);
