import type { TestProject } from "vitest/node";
import { startPostgres } from "../../bench/hosts/postgres.mjs";

declare module "vitest" {
  interface ProvidedContext {
    postgres: string;
  }
}

/** One server for the run. A test that stops a server starts one of its own. */
export default async (project: TestProject) => {
  const { url, remove } = await startPostgres({ fsync: "off", max_connections: 300 });
  project.provide("postgres", url);
  return remove;
};
