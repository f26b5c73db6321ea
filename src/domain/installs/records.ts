import * as Schema from "effect/Schema";
import { section } from "../decode.js";

export const RECORDS_FORMAT = 1;

/** The name of a folder that holds one install. Nothing else is ever removed from the state folder. */
export const INSTALL_FOLDER = /^[\w-]+-[0-9a-f]{12}$/;

const Folder = Schema.String.pipe(Schema.pattern(INSTALL_FOLDER));

/** One installed plugin, under OpenClaw's keys. A link has a `sourcePath` and no `folder`. */
export const InstallRecord = Schema.extend(
  Schema.Struct({ id: Schema.String, source: Schema.Literal("npm", "archive", "path"), installedAt: Schema.String }),
  section({
    folder: Folder,
    version: Schema.String,
    sourcePath: Schema.String,
    /** What an update asks the registry for. */
    spec: Schema.String,
    resolvedName: Schema.String,
    resolvedVersion: Schema.String,
    resolvedSpec: Schema.String,
    integrity: Schema.String,
  }),
);

export type InstallRecord = typeof InstallRecord.Type;

export type TrackedInstall = InstallRecord & { readonly installPath: string };

const Records = Schema.Struct({
  plugins: Schema.Array(InstallRecord),
  /** Folders of plugins that were uninstalled with `--keep-files`. */
  kept: Schema.Array(Folder),
});

export type Records = typeof Records.Type;

export const noRecords: Records = { plugins: [], kept: [] };

/**
 * `installs.json`. A change that also edits the config has two files to replace, so it is first written as `pending`.
 * It counts from the moment that the config no longer has `configDigest`, which makes one rename commit both.
 */
export const RecordsFile = Schema.Struct({
  version: Schema.Literal(RECORDS_FORMAT),
  ...Records.fields,
  pending: Schema.optional(
    Schema.Struct({ ...Records.fields, configFile: Schema.String, configDigest: Schema.String }),
  ),
});

export type RecordsFile = typeof RecordsFile.Type;

export const foldersIn = ({ plugins, kept }: Records): ReadonlyArray<string> => [
  ...plugins.flatMap(({ folder }) => folder ?? []),
  ...kept,
];

export const withoutRecord = (records: Records, id: string): Records => ({
  ...records,
  plugins: records.plugins.filter((record) => record.id !== id),
});

/** A replacement keeps its place, since the order of the records is the order of loading. */
export const withRecord = (records: Records, record: InstallRecord): Records => {
  const index = records.plugins.findIndex(({ id }) => id === record.id);
  return { ...records, plugins: index < 0 ? [...records.plugins, record] : records.plugins.with(index, record) };
};

export const isLink = ({ folder }: InstallRecord): boolean => folder === undefined;
