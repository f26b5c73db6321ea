import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFiles } from "../../support/scratch.js";
import { outputOf } from "../run.js";

export const root = join(import.meta.dirname, "../../..");

/** Packs a copy of the working tree: packing rebuilds dist/, which other tests are running. */
export const packedTarball = async (dir: string) => {
  const listed = await outputOf(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: root });
  for (const file of listed.split("\0").filter((file) => file && existsSync(join(root, file)))) {
    cpSync(join(root, file), join(dir, file));
  }
  symlinkSync(join(root, "node_modules"), join(dir, "node_modules"));
  const [{ filename }] = JSON.parse(await outputOf(["npm", "pack", "--json"], { cwd: dir }));
  return join(dir, filename);
};

/** A clone of HEAD. It has no dist/, so npm has to build the package itself. */
export const gitUrl = async (dir: string) => {
  await outputOf(["git", "clone", "--quiet", root, dir]);
  return `git+${pathToFileURL(dir)}`;
};

/** Makes `app` an application that has the files of consumer/, and depends on Chela and on Node's types alone. */
export const installInto = async (app: string, spec: string) => {
  const { devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  cpSync(join(import.meta.dirname, "consumer"), app, { recursive: true });
  writeFiles(app, {
    "package.json": {
      private: true,
      type: "module",
      devDependencies: { "@types/node": devDependencies["@types/node"] },
    },
  });
  await outputOf(["npm", "install", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund", spec], {
    cwd: app,
  });
};
