/** `plugins init`. */
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as Either from "effect/Either";
import { decodeManifest } from "../../../../domain/plugins/manifest.js";
import { messageOf, plainLine } from "../../../../domain/text.js";
import { AuthoringError } from "../../../authoring/project.js";
import { projectFiles } from "../../../authoring/scaffold/files.js";
import { ownRanges, packInstallation } from "../../../authoring/scaffold/installation.js";
import { type Identity, kinds } from "../../../authoring/scaffold/kinds.js";
import { fromUser } from "../../../config/environment.js";
import type { Invocation } from "../../invocation.js";
import { shellWord } from "../../terminal.js";

export interface InitFlags {
  readonly directory?: string;
  readonly name?: string;
  readonly type: keyof typeof kinds;
  readonly force?: boolean;
  readonly chela?: string;
}

/** The id goes into the names of a folder, a package and a tool. */
const ID = /^[a-z0-9][a-z0-9_-]{0,47}$/;

const invalid = (message: string, fix: string): AuthoringError =>
  new AuthoringError({ code: "request_invalid", message, fix });

const titleOf = (id: string): string =>
  id
    .replace(/[-_]+/g, " ")
    .replace(/\b[a-z]/g, (letter) => letter.toUpperCase())
    .trim();

const identityOf = (id: string, name = titleOf(id)): Identity => {
  if (!ID.test(id)) {
    const fix = "Use up to 48 of a-z, 0-9, - and _, with a letter or digit first. Any other text can go in --name.";
    throw invalid(`${JSON.stringify(id)} cannot be the id of a new plugin.`, fix);
  }
  if (Either.isLeft(decodeManifest({ id, configSchema: {} })))
    throw invalid(`The id "${id}" is reserved.`, "Choose another.");
  if (name.trim() === "" || /[\p{Cc}\u2028\u2029]/u.test(name))
    throw invalid("The name is blank, or has a line break or a control character.", "Give --name one line of text.");
  return { id, name: name.trim() };
};

/** A path is the caller's, and npm would read it from the project's folder. */
const specOf = (given: string, root: string): string => {
  const path = given.replace(/^file:(?!\/\/)/, "");
  if (!/^[.~/\\]/.test(path) && !existsSync(path) && path === given) return given;
  if (!existsSync(fromUser(path))) throw invalid(`${fromUser(path)} does not exist.`, "Correct --chela.");
  return `file:${relative(root, fromUser(path)).replaceAll("\\", "/")}`;
};

const writing = <A>(root: string, work: () => A): A =>
  Either.getOrThrowWith(Either.try({ try: work, catch: messageOf }), (why) => {
    const fix = "Give --directory a folder that you may write in.";
    return new AuthoringError({ code: "project_write_failed", message: `${root} cannot be written: ${why}.`, fix });
  });

export const initPlugin = async (id: string, flags: InitFlags, { terminal }: Invocation): Promise<void> => {
  const identity = identityOf(id, flags.name);
  const blank = (["directory", "chela"] as const).find((flag) => flags[flag]?.trim() === "");
  if (blank) throw invalid(`--${blank} is blank.`, "Give it a value, or leave it out.");
  const root = fromUser(flags.directory ?? id);
  const isInUse = writing(root, () => existsSync(root) && readdirSync(root).some((name) => name !== ".git"));
  if (isInUse && !flags.force) {
    const fix = "Choose another --directory, or pass --force to write the project's files over those of the same name.";
    throw new AuthoringError({ code: "project_exists", message: `${root} already exists, and is not empty.`, fix });
  }

  const archive = flags.chela === undefined ? await packInstallation() : undefined;
  const chela = archive ? `file:${archive.name}` : specOf(flags.chela ?? "", root);
  const files = {
    ...projectFiles(identity, kinds[flags.type](identity), { chela, ranges: ownRanges }),
    ...(archive && { [archive.name]: archive.bytes }),
  };
  writing(root, () => {
    const paths = Object.keys(files).map((name) => join(root, name));
    // Hosts refuse a plugin that any user can write to, whatever the umask.
    for (const path of paths) mkdirSync(dirname(path), { recursive: true, mode: 0o775 });
    for (const [name, content] of Object.entries(files))
      writeFileSync(join(root, name), content, { flag: flags.force ? "w" : "wx", mode: 0o664 });
  });

  const way = relative(process.cwd(), root);
  terminal.print(
    plainLine(`Made ${identity.name} (${id}) in ${root}.`),
    archive
      ? `Chela is not on the npm registry, so the project has a copy of this one: ${archive.name}. --chela names another.`
      : plainLine(`It installs Chela from ${chela}.`),
    "",
    ...(way ? [`  cd ${shellWord(way.startsWith("-") ? `./${way}` : way)}`] : []),
    "  npm install",
    "  npm test",
    "  npm run dev",
  );
};
