import * as Schema from "effect/Schema";
import { Strings, section } from "../decode.js";

/** `package.json#openclaw.channel`. It only describes, so one that is malformed is left out. */
export const ChannelBlock = section({
  id: Schema.String,
  label: Schema.String,
  aliases: Strings,
  cliAddOptions: Schema.Array(
    Schema.Struct({
      flags: Schema.String,
      description: Schema.optionalWith(Schema.String, { default: () => "" }),
      defaultValue: Schema.optional(Schema.Union(Schema.String, Schema.Boolean)),
    }),
  ),
  configuredState: section({ env: section({ allOf: Strings, anyOf: Strings }) }),
});

export type ChannelBlock = typeof ChannelBlock.Type;

/** `package.json#openclaw`. */
export const PackageBlock = section({
  extensions: Strings,
  runtimeExtensions: Strings,
  setupEntry: Schema.String,
  runtimeSetupEntry: Schema.String,
  channel: Schema.Unknown,
  startup: section({ deferConfiguredChannelFullLoadUntilAfterListen: Schema.Unknown }),
  compat: section({ pluginApi: Schema.String }),
  install: section({ minHostVersion: Schema.String }),
}).pipe(
  Schema.filter(({ extensions = [], runtimeExtensions, setupEntry, runtimeSetupEntry }) => {
    if (runtimeExtensions?.length && runtimeExtensions.length !== extensions.length) {
      const message = `pairs with extensions by position, but has ${runtimeExtensions.length} entries to its ${extensions.length}`;
      return { path: ["runtimeExtensions"], message };
    }
    return !runtimeSetupEntry || Boolean(setupEntry) || { path: ["runtimeSetupEntry"], message: "needs setupEntry" };
  }),
);

export type PackageBlock = typeof PackageBlock.Type;

export const SCRIPT_EXTENSIONS = [".ts", ".js", ".mjs", ".cjs", ".mts", ".cts"];

/** Where the build of a TypeScript entry would be, likeliest first. Paths are relative to the package. */
export const builtTwinsOf = (source: string): ReadonlyArray<string> => {
  const stem = /^(?:\.\/)?(.+)\.[cm]?tsx?$/.exec(source.replaceAll("\\", "/"))?.[1];
  if (stem === undefined) return [];
  return [...new Set([stem.replace(/^src\//, ""), stem])].flatMap((name) =>
    [".js", ".mjs", ".cjs"].map((extension) => `dist/${name}${extension}`),
  );
};

/** Folders that people leave beside a plugin when they keep an old copy of it. */
export const isLeftover = (name: string): boolean => /\.bak$|\.backup-|\.disabled|^\.|^node_modules$/i.test(name);

/** Where the TypeScript source of a built entry would be, likeliest first. */
export const sourceTwinsOf = (built: string): ReadonlyArray<string> => {
  const stem = /^(?:\.\/)?(?:dist|build|lib|out)\/(.+)\.[cm]?js$/.exec(built.replaceAll("\\", "/"))?.[1];
  if (stem === undefined) return [];
  return [`src/${stem}`, stem].flatMap((name) => [".ts", ".mts", ".cts"].map((extension) => name + extension));
};
