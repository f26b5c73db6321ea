import { chela } from "chela/testing/vitest";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [chela()],
  test: { testTimeout: 60_000, coverage: { include: ["index.ts", "src/*.ts", "src/*.cjs"], reporter: ["lcovonly"] } },
});
