import * as Either from "effect/Either";
import type { OpenClawPluginModule } from "../../domain/contract/api.js";
import { formatIssues, isRecord } from "../../domain/data.js";
import { decode } from "../../domain/decode.js";
import { ConfigError } from "../../domain/errors.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import { findEntry } from "../../domain/plugins/entry.js";
import { Manifest } from "../../domain/plugins/manifest.js";

/** A plugin that the application has imported itself. */
export interface InlinePlugin {
  readonly entry: OpenClawPluginModule | { readonly default: OpenClawPluginModule };
  /** Fields of `openclaw.plugin.json`. Its `id`, `kind` and `configSchema` default to the entry's. */
  readonly manifest?: Readonly<Record<string, unknown>>;
  /** Trusts it as part of the application: its policies run first, and need no manifest entry or grant. */
  readonly bundled?: boolean;
}

export const inlineCandidate = (
  { entry, manifest, bundled }: InlinePlugin,
  index: number,
): Either.Either<Candidate, ConfigError> => {
  const { id, kind, configSchema } = findEntry(entry, false)?.definition ?? {};
  const schema = configSchema?.jsonSchema;
  const fields = {
    ...(id && { id }),
    ...(kind && { kind }),
    configSchema: isRecord(schema) ? schema : {},
    ...manifest,
  };
  return Either.mapBoth(decode(Manifest, fields), {
    onLeft: (issues) =>
      new ConfigError({
        code: "manifest_invalid",
        message: `${formatIssues(issues, ["plugins", index, "manifest"])}.`,
        fix: "Give a folder, { path }, or { entry } whose entry or manifest has an id.",
      }),
    onRight: (decoded): Candidate => ({
      manifest: decoded,
      origin: bundled ? "bundled" : "config",
      handedIn: true,
      rootDir: undefined,
      source: `inline:${decoded.id}`,
      code: { module: entry },
      warnings: [],
    }),
  });
};
