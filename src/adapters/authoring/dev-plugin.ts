import { readdirSync } from "node:fs";
import * as Either from "effect/Either";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { getIn } from "../../domain/data.js";
import { type Candidate, keepIdentities } from "../../domain/plugins/candidate.js";
import { type ConfigKey, keysUnder } from "../config/overlay.js";
import type { PluginFolder } from "../discovery/entry-files.js";
import { withServers } from "../discovery/shipped-servers.js";
import { fromSource } from "./project.js";

/** The plugin that `plugins dev` serves, as it was when its files were last read. */
export class DevPlugin {
  candidate: Candidate;

  constructor(
    private readonly folder: PluginFolder,
    private readonly settings: Readonly<Record<string, unknown>>,
    private readonly stateDir: string,
  ) {
    this.candidate = this.read();
  }

  get id(): string {
    return this.candidate.manifest.id;
  }

  /** A file may vanish as it is read. That counts as another save, so the last reading stands until then. */
  reread(): void {
    const found = Either.getOrElse(
      Either.try(() => this.read()),
      () => this.candidate,
    );
    this.candidate = keepIdentities([found], [this.candidate])[0] as Candidate;
  }

  /** Its settings, and where the config is silent, all that a config can grant it. It is not required, so it may be broken. */
  keysOver(config: OpenClawConfig): ReadonlyArray<ConfigKey> {
    const entry = ["plugins", "entries", this.id];
    const defaults = [
      { path: [...entry, "required"], value: false },
      { path: [...entry, "hooks", "allowConversationAccess"], value: true },
      ...(getIn(config, ["tools"]) === undefined ? [{ path: ["tools", "alsoAllow"], value: ["group:plugins"] }] : []),
    ];
    return [
      ...defaults.filter(({ path }) => getIn(config, path) === undefined),
      ...keysUnder([...entry, "config"], this.settings),
    ];
  }

  /** It loads at once, whatever its manifest says, so that its faults show at once. */
  private read(): Candidate {
    const names = Either.getOrElse(
      Either.try(() => readdirSync(this.folder.root)),
      () => [],
    );
    const surroundings = { variables: process.env, stateDir: this.stateDir, note: () => {} };
    const found = withServers(fromSource({ ...this.folder, names }), surroundings);
    const { manifest } = found;
    return { ...found, manifest: { ...manifest, activation: { ...manifest.activation, onStartup: true } } };
  }
}
