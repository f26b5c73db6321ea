import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    cli: string;
  }
}

/** Builds the CLI for a run that includes its tests. Each run has a folder of its own, so builds never collide. */
export default (project: TestProject) => {
  const { root } = project.config;
  const folderOfTests = project.name === "postgres" ? "/test/postgres/cli/" : "/test/cli/";
  if (!project.vitest.state.getPaths().some((path) => path.includes(folderOfTests))) return;
  // Under node_modules, the copy finds the package's dependencies.
  const cache = join(root, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, "chela-"));
  const build = () =>
    void execFileSync(process.execPath, ["--import", "tsx", "scripts/build.ts", folder], {
      cwd: root,
      stdio: ["ignore", "inherit", "inherit"],
    });
  build();
  project.onTestsRerun(build);
  project.provide("cli", join(folder, "dist", "adapters", "bin", "chela.js"));
  return () => rmSync(folder, { recursive: true, force: true });
};
