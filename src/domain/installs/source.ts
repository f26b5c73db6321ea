import * as Either from "effect/Either";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { Candidate } from "../plugins/candidate.js";
import type { InstallRecord } from "./records.js";

/** Where a plugin comes from. A local path is a folder or a tarball, and only a folder can be linked. */
export type InstallSource =
  | { readonly from: "npm"; readonly spec: string; readonly pin?: boolean }
  | { readonly from: "local"; readonly path: string; readonly link?: boolean };

/** A package in a registry. `selector` is an exact version or a dist-tag. */
export interface NpmSpec {
  readonly name: string;
  readonly selector: string | undefined;
}

/** One version of a package, as the registry describes it. */
export interface Release {
  readonly name: string;
  readonly version: string;
  readonly integrity: string | undefined;
}

/** A package that has been read as discovery would read it, and is not installed yet. */
export interface StagedPackage {
  readonly source: InstallRecord["source"];
  readonly candidate: Candidate;
  readonly extensions: ReadonlyArray<string>;
  readonly packageDir: string;
  /** The tarball or folder that a local package came from. */
  readonly sourcePath?: string;
  /** The folder for the package and its dependencies. A link has none. */
  readonly folder?: { readonly name: string; readonly path: string };
}

// npm reads a leading dash as a flag, a leading dot as a folder, and these endings as a file.
const NAME = /^(?:@[a-z0-9][\w.~-]*\/[\w~-]|[a-z0-9])[\w.~-]*$/i;
const TARBALL = /\.(?:tgz|tar\.gz|tar)$/i;
const VERSION = /^v?\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;
const TAG = /^(?!(?:v\d+|x)(?:\.|$))[a-z][\w.-]*$/i;
const MAX_SPEC_LENGTH = 512;

const refuse = (message: string, fix: string): Either.Either<never, Problem> =>
  Either.left({ code: "install_source_invalid", message, fix });

export const isPackageName = (name: string): boolean => NAME.test(name);

/** Accepts only what npm can take for nothing but a package in the registry. */
export const parseNpmSpec = (text: string): Either.Either<NpmSpec, Problem> => {
  const [, name = "", selector] = /^(?:npm:)?(@?[^@]*)(?:@(.*))?$/s.exec(text.trim()) ?? [];
  if (text.length > MAX_SPEC_LENGTH || !isPackageName(name) || TARBALL.test(text.trim())) {
    return refuse(
      `"${text.slice(0, MAX_SPEC_LENGTH)}" is not the name of an npm package.`,
      "Give a package's name, a tarball or a folder. For ClawHub or git, fetch the plugin first.",
    );
  }
  if (selector !== undefined && !VERSION.test(selector) && !TAG.test(selector)) {
    return refuse(
      `"${selector}" is neither an exact version nor a dist-tag.`,
      `Use ${name}, ${name}@1.2.3 or ${name}@beta. Ranges are not accepted.`,
    );
  }
  return Either.right({ name, selector });
};

export const formatSpec = ({ name, selector }: NpmSpec): string => (selector ? `${name}@${selector}` : name);

/** Whether the user left the choice of release to the registry. */
export const followsLatest = ({ selector = "latest" }: NpmSpec): boolean => selector === "latest";

export const isPinned = ({ selector = "" }: NpmSpec): boolean => VERSION.test(selector);

/** What the word after `plugins install` means. `exists` tells whether it is a path that leads somewhere. */
export const sourceNamed = (
  word: string,
  exists: boolean,
  { link, pin }: { readonly link?: boolean; readonly pin?: boolean },
): Either.Either<InstallSource, Problem> => {
  const path = word.replace(/^(?:npm-pack|file):/, "");
  // It is not quoted, since it may have a password in it.
  if (path === word && word.includes("://")) {
    return refuse(
      "A plugin cannot be installed from a URL.",
      "Download or clone it, and give the tarball or the folder.",
    );
  }
  const spelledAsPath = path !== word || /^(?:[.~/\\]|[a-z]:[/\\])/i.test(word) || TARBALL.test(word);
  if (word.startsWith("npm:") || !(exists || spelledAsPath)) {
    return link
      ? refuse(`--link needs a folder, and there is none at "${word}".`, "Give the path of the plugin's folder.")
      : Either.right({ from: "npm", spec: word, pin });
  }
  return pin
    ? refuse("--pin is for packages from npm.", "Leave it out, or put npm: before the name.")
    : Either.right({ from: "local", path, link });
};
