import type { Settings } from "../config/settings.js";
import type { OpenClawConfig } from "../contract/values.js";
import { formatPath, getIn, isRecord, type Path, setIn } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { idsOf } from "../plugins/enablement.js";
import { kindsOf, type Manifest } from "../plugins/manifest.js";

/** One change to the config. Without a `value`, the key is removed. */
export interface ConfigEdit {
  readonly path: Path;
  readonly value?: unknown;
  /** What to tell the user, where the change goes beyond what they asked for. */
  readonly note?: string;
  /** How to make the change to a list by hand. The list itself may hold the values of variables. */
  readonly inWords?: string;
}

export const describeEdit = ({ path, value, inWords }: ConfigEdit): string =>
  inWords ??
  (value === undefined ? `remove ${formatPath(path)}` : `set ${formatPath(path)} to ${JSON.stringify(value)}`);

export const applyEdits = (config: OpenClawConfig, edits: ReadonlyArray<ConfigEdit>): OpenClawConfig =>
  edits.reduce((edited: unknown, { path, value }) => {
    if (value !== undefined) return setIn(edited, path, value);
    const parent = getIn(edited, path.slice(0, -1));
    if (!isRecord(parent)) return edited;
    return setIn(
      edited,
      path.slice(0, -1),
      Object.fromEntries(Object.entries(parent).filter(([key]) => key !== path.at(-1))),
    );
  }, config) as OpenClawConfig;

const SLOTS = { memory: "memory", "context-engine": "contextEngine" } as const;

const others = (list: ReadonlyArray<string>, ids: ReadonlyArray<string>): ReadonlyArray<string> =>
  list.filter((name) => !ids.includes(name.trim()));

const names = (list: ReadonlyArray<string>, ids: ReadonlyArray<string>): boolean =>
  others(list, ids).length < list.length;

const unlist = (key: "allow" | "deny", list: ReadonlyArray<string>, ids: ReadonlyArray<string>): ConfigEdit => ({
  path: ["plugins", key],
  value: others(list, ids),
  inWords: `take "${ids[0]}" out of plugins.${key}`,
});

export const setEnabled = (entryPath: Path, enabled: boolean): ConfigEdit => ({
  path: [...entryPath, "enabled"],
  value: enabled,
});

/** Enabling a memory plugin or a context engine gives it the slot of its kind. */
export const takeSlots = ({ plugins }: Settings, manifest: Manifest): ReadonlyArray<ConfigEdit> =>
  kindsOf(manifest.kind).flatMap((kind) => {
    const path = ["plugins", "slots", SLOTS[kind]];
    const holder = plugins?.slots?.[SLOTS[kind]];
    if (holder !== undefined && idsOf(manifest).includes(holder)) return [];
    const note = `${formatPath(path)} is now "${manifest.id}"${holder === undefined ? "" : `, and was "${holder}"`}.`;
    return [{ path, value: manifest.id, note }];
  });

/** Installing a plugin is a decision to allow it. */
export const allowPlugin = ({ plugins = {} }: Settings, manifest: Manifest): ReadonlyArray<ConfigEdit> => {
  const { allow = [], deny = [] } = plugins;
  const [id, ids] = [manifest.id, idsOf(manifest)];
  const edits: ConfigEdit[] = [];
  if (allow.length > 0 && !names(allow, ids)) {
    edits.push({
      path: ["plugins", "allow"],
      value: [...allow, id],
      inWords: `add "${id}" to plugins.allow`,
      note: `"${id}" is now in plugins.allow.`,
    });
  }
  if (names(deny, ids)) {
    edits.push({ ...unlist("deny", deny, ids), note: `"${id}" is no longer in plugins.deny.` });
  }
  return edits;
};

/** Enabling a plugin, unlike installing it, never overrules the operator's lists. */
export const whyNotAllowed = ({ plugins = {} }: Settings, manifest: Manifest): Problem | undefined => {
  const { enabled, allow = [], deny = [] } = plugins;
  const [id, ids] = [manifest.id, idsOf(manifest)];
  const refused = (why: string, fix: string): Problem => ({
    code: "plugin_not_allowed",
    message: `"${id}" cannot be enabled: ${why}.`,
    fix,
  });
  if (enabled === false) return refused("plugins.enabled is false", "Set plugins.enabled to true.");
  if (names(deny, ids)) return refused("it is in plugins.deny", `Take "${id}" out of plugins.deny.`);
  return allow.length > 0 && !names(allow, ids)
    ? refused("it is not in plugins.allow", `Add "${id}" to plugins.allow.`)
    : undefined;
};

/** Takes the paths in `drop` out of `plugins.load.paths`, and puts `add` in. */
export const changeLoadPaths = (
  { plugins }: Settings,
  drop: ReadonlyArray<string>,
  add: ReadonlyArray<string>,
): ReadonlyArray<ConfigEdit> => {
  const paths = (plugins?.load?.paths ?? []).filter((path) => !drop.includes(path));
  const edit = { path: ["plugins", "load", "paths"], value: [...paths, ...add] };
  const inWords = [...add.map((path) => `add ${path} to`), ...drop.map(() => "take the plugin's old folder out of")];
  return inWords.length > 0 ? [{ ...edit, inWords: `${inWords.join(" and ")} plugins.load.paths` }] : [];
};

/** Takes out all that the config says of a plugin that is gone. `channels` are those that only it provided. */
export const forgetPlugin = (
  settings: Settings,
  ids: ReadonlyArray<string>,
  channels: ReadonlyArray<string>,
): ReadonlyArray<ConfigEdit> => {
  const { allow = [], deny = [], slots } = settings.plugins ?? {};
  const keys: ReadonlyArray<Path> = [
    ...ids.map((id) => ["plugins", "entries", id]),
    ...Object.values(SLOTS).flatMap((slot) => (ids.includes(slots?.[slot] ?? "") ? [["plugins", "slots", slot]] : [])),
    ...channels.map((channel) => ["channels", channel]),
  ];
  const edits: ConfigEdit[] = keys.filter((path) => getIn(settings, path) !== undefined).map((path) => ({ path }));
  if (names(deny, ids)) edits.push(unlist("deny", deny, ids));
  // An empty list allows everything, so its last name stays.
  if (names(allow, ids) && others(allow, ids).length > 0) {
    edits.push(unlist("allow", allow, ids));
  }
  return edits;
};
