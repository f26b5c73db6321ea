/** `plugins build` and `plugins validate`. Neither reads the user's config, or touches their state. */
import { basename, join } from "node:path";
import * as Effect from "effect/Effect";
import { formatDiagnostic, type Problem, problemOf } from "../../../../domain/diagnostics/diagnostic.js";
import { plainLine } from "../../../../domain/text.js";
import { staleFiles, staleKeys, staleness, writeFiles } from "../../../authoring/generated-files.js";
import { AuthoringError, fromSource, openFolder, orThrow } from "../../../authoring/project.js";
import { readEntry } from "../../../authoring/read-entry.js";
import { pointAtState, scratchState } from "../../../authoring/scratch-state.js";
import { type Validation, validate } from "../../../authoring/validate.js";
import { readPackage } from "../../../discovery/plugin-package.js";
import { soleHost } from "../../../presets/authoring.js";
import { complain } from "../../failure.js";
import { type Invocation, runOn } from "../../invocation.js";

export interface ProjectFlags {
  readonly root: string;
  readonly entry?: string;
  readonly check?: boolean;
}

const warn = (text: string): void => void process.stderr.write(`warn: ${plainLine(text)}\n`);

const refuse = (problems: ReadonlyArray<Problem>): void => {
  for (const problem of problems) complain(new AuthoringError(problemOf(problem)));
  process.exitCode = 1;
};

export const buildPlugin = async ({ root, entry, check }: ProjectFlags, { terminal }: Invocation): Promise<void> => {
  const folder = openFolder(root);
  if (!folder.names.includes("package.json")) {
    const fix = 'Give the plugin\'s folder with --root, or make the file with "npm init".';
    throw new AuthoringError({ code: "package_invalid", message: `${folder.root} has no package.json.`, fix });
  }
  const host = soleHost(fromSource(folder), pointAtState(scratchState()));
  const { named, read, metadata, staleBuild } = orThrow(await runOn(host, Effect.either(readEntry(folder, entry))));
  if (!metadata) {
    throw new AuthoringError({
      code: "tool_metadata_missing",
      message: "The entry has no defineToolPlugin metadata, so there is nothing to make a manifest from.",
      fix: 'Keep this plugin\'s manifest by hand, and check it with "chela plugins validate". Or name another --entry.',
      location: { file: join(folder.root, read) },
    });
  }
  const stale = orThrow(staleFiles(folder, named, metadata));
  if (staleBuild) warn(formatDiagnostic(staleBuild));
  if ((orThrow(readPackage(folder).block).extensions?.length ?? 0) > 1)
    warn(`The package has several entries, and its manifest lists only the tools of ${read}.`);

  if (stale.length === 0) return terminal.print(`The manifest and package.json are up to date with ${read}.`);
  if (check) return refuse(stale.map(staleness));
  writeFiles(stale);
  terminal.print(...stale.map((one) => plainLine(`Wrote ${basename(one.file)} from ${read}: ${staleKeys(one)}.`)));
};

const validation = async ({ root, entry }: ProjectFlags): Promise<Validation> => {
  try {
    const folder = openFolder(root);
    return await runOn(soleHost(fromSource(folder, entry), pointAtState(scratchState())), validate(folder, entry));
  } catch (thrown) {
    if (thrown instanceof AuthoringError) return { pluginId: undefined, errors: [problemOf(thrown)], warnings: [] };
    throw thrown;
  }
};

export const validatePlugin = async (flags: ProjectFlags, { terminal }: Invocation): Promise<void> => {
  const { pluginId, errors, warnings } = await validation(flags);
  const asText = (problem: Problem): string => formatDiagnostic(problemOf(problem));
  const valid = errors.length === 0;
  for (const warning of warnings) warn(asText(warning));
  if (!valid) refuse(errors);
  if (terminal.wantsJson) terminal.json({ valid, pluginId, errors: errors.map(asText) });
  else terminal.print(plainLine(`${pluginId ? `Plugin ${pluginId}` : "The plugin"} is ${valid ? "" : "not "}valid.`));
};
