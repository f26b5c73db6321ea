// Installed sizes, by `du -sm`.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const megabytesIn = (folder) => Number.parseInt(execFileSync("du", ["-smD", folder], { encoding: "utf8" }), 10);

/** The packed package with its dependencies, in an empty project. It needs the registry. */
export const measureOwnSize = () => {
  console.error("Measuring the installed size");
  const project = mkdtempSync(join(tmpdir(), "chela-bench-"));
  const npm = (cwd, ...args) => execFileSync("npm", [...args, "--ignore-scripts"], { cwd, stdio: "pipe" });
  try {
    npm(join(import.meta.dirname, "../.."), "pack", "--pack-destination", project);
    const [tarball] = readdirSync(project);
    writeFileSync(join(project, "package.json"), "{}");
    npm(project, "install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball}`);
    return megabytesIn(join(project, "node_modules"));
  } finally {
    rmSync(project, { recursive: true, force: true });
  }
};

/** The packages beside OpenClaw count only in a project that asks for nothing else, so its size is never overstated. */
export const measurePeerSize = (folder) => {
  const manifest = join(folder, "../../package.json");
  const { dependencies, devDependencies } = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")) : {};
  const isAlone = Object.keys({ ...dependencies, ...devDependencies }).join() === "openclaw";
  return megabytesIn(isAlone ? dirname(folder) : folder);
};
