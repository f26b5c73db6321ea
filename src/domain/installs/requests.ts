import { PLUGIN_API_VERSION } from "../contract/api.js";
import type { HookContext, HookEvent } from "../contract/hooks.js";
import type { InstallRecord } from "./records.js";
import type { Release, StagedPackage } from "./source.js";

/** What the install policy and `before_install` handlers are told, in OpenClaw's shapes. */

export interface Attempt {
  readonly source: InstallRecord["source"];
  readonly mode: "install" | "update";
  /** The npm spec, or the path. */
  readonly specifier: string;
}

const SOURCES = {
  npm: { kind: "plugin-npm", source: { kind: "npm", authority: "third-party", mutable: false, network: true } },
  archive: { kind: "plugin-archive", source: { kind: "archive", authority: "user", mutable: true, network: false } },
  path: { kind: "plugin-dir", source: { kind: "local-path", authority: "user", mutable: true, network: false } },
} as const;

export interface PolicyRequest {
  readonly targetName: string;
  readonly request: { readonly mode: Attempt["mode"] };
}

const subject = (attempt: Attempt, targetName: string, sourcePath: string, sourcePathKind: "file" | "directory") => ({
  targetType: "plugin" as const,
  targetName,
  sourcePath,
  sourcePathKind,
  request: { kind: SOURCES[attempt.source].kind, mode: attempt.mode, requestedSpecifier: attempt.specifier },
});

const envelope = ({ source }: Attempt, origin: object, plugin: object): object => ({
  protocolVersion: 1,
  openclawVersion: PLUGIN_API_VERSION,
  source: SOURCES[source].source,
  origin,
  plugin,
});

const contents = ({ candidate: { manifest, packageName, packageVersion }, extensions }: StagedPackage): object => ({
  contentType: "package",
  pluginId: manifest.id,
  manifestId: manifest.id,
  packageName,
  version: packageVersion,
  extensions,
});

/** Before anything is downloaded. The plugin's id is not known yet, so the package's name stands for it. */
export const aboutRelease = (attempt: Attempt, { name }: Release, metadataFile: string): PolicyRequest => ({
  ...envelope(
    attempt,
    { type: "plugin-npm", packageName: name },
    { contentType: "package", pluginId: name, packageName: name },
  ),
  ...subject(attempt, name, metadataFile, "file"),
});

export const aboutPackage = (attempt: Attempt, staged: StagedPackage): PolicyRequest => {
  const { manifest, packageName, packageVersion: version } = staged.candidate;
  return {
    ...envelope(attempt, { type: "plugin-package", packageName, version }, contents(staged)),
    ...subject(attempt, manifest.id, staged.packageDir, "directory"),
  };
};

/** `folder` holds the package and all its dependencies. */
export const aboutDependencies = (attempt: Attempt, pluginId: string, folder: string): PolicyRequest => ({
  ...envelope(attempt, { type: "plugin-dependency-tree" }, { contentType: "dependency-tree", pluginId }),
  ...subject(attempt, pluginId, folder, "directory"),
});

export interface HookCall {
  readonly event: HookEvent<"before_install">;
  readonly context: HookContext<"before_install">;
}

export const hookCall = (attempt: Attempt, staged: StagedPackage): HookCall => {
  const origin = "plugin-package";
  return {
    event: {
      ...subject(attempt, staged.candidate.manifest.id, staged.packageDir, "directory"),
      origin,
      // OpenClaw scans nothing either, and keeps the key for older handlers.
      builtinScan: { status: "ok", scannedFiles: 0, critical: 0, warn: 0, info: 0, findings: [] },
      plugin: contents(staged),
    },
    context: { targetType: "plugin", requestKind: SOURCES[attempt.source].kind, origin },
  };
};
