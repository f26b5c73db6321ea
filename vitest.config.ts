import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      // Runs on the source and on a build of the CLI, and needs nothing but this checkout.
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/browser/**", "test/full/**", "test/oracle/**", "test/postgres/**"],
          globalSetup: ["test/cli/build-package.ts"],
          testTimeout: 60_000,
        },
      },
      // Drives the Control UI in Chromium, which must be on the PATH or in CHELA_TEST_CHROMIUM.
      {
        test: {
          name: "browser",
          include: ["test/browser/**/*.test.ts"],
          globalSetup: ["test/browser/build-page.ts"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 20_000 } },
        },
      },
      // Starts a PostgreSQL server, whose programs must be installed.
      {
        test: {
          name: "postgres",
          include: ["test/postgres/**/*.test.ts"],
          globalSetup: ["test/postgres/server.ts", "test/cli/build-package.ts"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 20_000 } },
        },
      },
      // Packs the package and fetches plugins from the registry.
      { test: { name: "full", include: ["test/full/**/*.test.ts"], testTimeout: 600_000, hookTimeout: 900_000 } },
      // Compares pure helpers with an installed OpenClaw's. `npm run compare` runs it.
      { test: { name: "oracle", include: ["test/oracle/**/*.test.ts"], testTimeout: 120_000 } },
    ],
  },
});
