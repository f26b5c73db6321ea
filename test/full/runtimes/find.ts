import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "../package/install.js";

const node = (major: number) => ({
  name: `Node ${major}`,
  program:
    process.env[`CHELA_TEST_NODE_${major}`] ??
    (process.versions.node.startsWith(`${major}.`) ? process.execPath : join(root, `.runtimes/node-${major}/bin/node`)),
  isIt: (versions) => versions.bun === undefined && versions.node.startsWith(`${major}.`),
  remedy: `Set CHELA_TEST_NODE_${major} to its path, or let .ci/run install it.`,
});

/** The `bun` package's install script, which npm may not run, moves the program out of this dependency. */
const unmoved = join(
  root,
  `node_modules/@oven/bun-${process.platform}-${process.arch.replace("arm64", "aarch64")}/bin/bun`,
);

const bun = {
  name: "Bun",
  program: process.env.CHELA_TEST_BUN ?? (existsSync(unmoved) ? unmoved : join(root, "node_modules/bun/bin/bun.exe")),
  isIt: (versions) => versions.bun !== undefined,
  remedy: "Run npm ci, or set CHELA_TEST_BUN to its path.",
};

export const runtimes = [node(20), node(24), bun].map((runtime) => ({
  ...runtime,
  absence: existsSync(runtime.program) ? undefined : `${runtime.name} is not at ${runtime.program}. ${runtime.remedy}`,
}));

export const need = ({ absence }, skip) => {
  if (absence && process.env.CI) throw new Error(absence);
  if (absence) console.warn(`Skipped: ${absence}`);
  if (absence) skip();
};
