import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import { decode, recordOf, Strings } from "../../../domain/decode.js";
import type { CatalogEntry } from "../../../domain/plugins/catalog.js";

export interface KnownCommand {
  /** Such as `["nodes", "camera"]`. */
  readonly path: ReadonlyArray<string>;
  readonly description: string;
}

const Stored = recordOf(
  Schema.Struct({
    files: Strings,
    stamp: Schema.String,
    commands: Schema.Array(Schema.Struct({ path: Strings, description: Schema.String })),
  }),
);

/** Changes when the plugin's code, manifest or config does. */
const stampOf = ({ manifest, entry, packageVersion, code }: CatalogEntry, files: ReadonlyArray<string>): string => {
  const stats = files
    .map((file) => Either.getOrUndefined(Either.try(() => statSync(file))))
    .map((stat) => [stat?.size, stat?.ctimeMs]);
  return createHash("sha256")
    .update(JSON.stringify([manifest, entry, packageVersion, code, stats]))
    .digest("hex");
};

/** The commands that each plugin was last seen to register. If it cannot be read or written, help is only slower. */
export class MetadataCache {
  private readonly entries: Record<string, (typeof Stored.Type)[string]>;
  private changed = false;

  constructor(private readonly file: string) {
    const read = Either.flatMap(
      Either.try((): unknown => JSON.parse(readFileSync(file, "utf8"))),
      (json) => decode(Stored, json),
    );
    this.entries = { ...Either.getOrUndefined(read) };
  }

  get(plugin: CatalogEntry): ReadonlyArray<KnownCommand> | undefined {
    const entry = this.entries[plugin.source];
    return entry && entry.stamp === stampOf(plugin, entry.files) ? entry.commands : undefined;
  }

  set(plugin: CatalogEntry, files: ReadonlyArray<string>, commands: ReadonlyArray<KnownCommand>): void {
    this.entries[plugin.source] = { files, stamp: stampOf(plugin, files), commands };
    this.changed = true;
  }

  save(): void {
    if (!this.changed) return;
    const staged = `${this.file}.${process.pid}`;
    Either.try(() => {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      writeFileSync(staged, JSON.stringify(this.entries));
      renameSync(staged, this.file);
    });
  }
}
