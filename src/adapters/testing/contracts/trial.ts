import * as Context from "effect/Context";
import type { Finding } from "../../../domain/checks/finding.js";
import { type Diagnostic, type Location, type Problem, problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { ConfigError, PluginError, RequiredPluginError } from "../../../domain/errors.js";
import type { Candidate } from "../../../domain/plugins/candidate.js";
import type { CatalogEntry } from "../../../domain/plugins/catalog.js";
import type { Owner } from "../../../domain/plugins/owner.js";
import { ownedBy, type Registry } from "../../../domain/registrations/registry.js";
import type { Loaded, LoadOutcome } from "../../../domain/registrations/snapshot.js";
import { plainLine } from "../../../domain/text.js";
import type { HostServices, Ports } from "../../../services/all.js";
import { Reporter } from "../../../services/host/reporter.js";
import { PluginCatalog } from "../../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import type { TestPlugins } from "../options.js";
import { Rig } from "../rig.js";
import { openTestHost, type TestHost } from "../test-host.js";
import { type Frame, type FrameReader, frameReader, placeOf } from "./frames.js";
import { HandleWatch } from "./handles/watch.js";
import type { ContractOptions } from "./options.js";

/** One check's laws. They tell the trial of each breach. */
export type Laws = (trial: Trial) => Promise<void>;

/** An error, unless it says otherwise. A warning is for what may not be the plugin's fault. */
export interface Breach extends Problem, Pick<Finding, "registration" | "seed" | "counterexample"> {
  readonly level?: Diagnostic["level"];
}

export const notChecked = (message: string, fix: string): Breach => ({
  level: "warn",
  code: "contract_not_checked",
  message,
  fix,
});

/** Ends a check, since its plugin is not there to be tried. */
class Unloaded {
  constructor(readonly breach: Breach) {}
}

const disabled = ({ reason = "it was not found", fix = "Enable it in the config." } = {}): Unloaded =>
  new Unloaded(notChecked(`It is disabled: ${reason}.`, fix));

export const mustBeLoaded = (outcome: LoadOutcome | undefined): Loaded => {
  if (outcome?.status === "loaded") return outcome;
  if (outcome?.status === "error") throw new Unloaded(problemOf(outcome.problem));
  throw disabled(outcome);
};

/** The plugin on a running host. Its members follow reloads and restarts. */
export interface Subject {
  readonly host: TestHost;
  readonly rig: Rig;
  service<Id extends HostServices | Ports, Service>(tag: Context.Tag<Id, Service>): Service;
  entry(): CatalogEntry;
  loaded(): Loaded;
  /** Only its own registrations. */
  registry(): Registry;
  /** Loads and starts it, if it is waiting or has been unloaded. */
  start(): Promise<void>;
  restart(): Promise<void>;
}

const MAX_TEXT = 1_000;

/** One run of one check: it opens the hosts, watches the plugin's handles, and gathers the findings. */
export class Trial {
  readonly runs: number;
  readonly candidate: Candidate;
  readonly frames: FrameReader;
  readonly handles: HandleWatch;
  /** That of the latest host, which knows the config's secrets. */
  redact = (text: string): string => text;
  private readonly findings = new Map<string, Finding>();

  constructor(
    private readonly name: string,
    private readonly plugin: TestPlugins,
    readonly options: ContractOptions,
    readonly seed: number,
  ) {
    this.runs = options.runs ?? 50;
    this.candidate = new Rig(plugin, options).plugins[0] as Candidate;
    this.frames = frameReader("files" in this.candidate.code ? this.candidate.rootDir : undefined);
    this.handles = new HandleWatch(this.frames);
  }

  async hold(laws: Laws): Promise<ReadonlyArray<Finding>> {
    try {
      await this.handles.during(() => laws(this));
    } catch (thrown) {
      if (thrown instanceof Unloaded) this.report(thrown.breach);
      else if (thrown instanceof PluginError || thrown instanceof RequiredPluginError || thrown instanceof ConfigError)
        this.report(problemOf(thrown));
      else throw thrown;
    }
    return [...this.findings.values()];
  }

  /** The same breach is kept once, with the first input that showed it. */
  report({ level = "error", registration, counterexample, ...breach }: Breach): void {
    const clean = (text: string): string => plainLine(this.redact(text)).slice(0, MAX_TEXT);
    const message = clean(registration ? `${registration}: ${breach.message}` : breach.message);
    const key = JSON.stringify([level, message, breach.location]);
    if (this.findings.has(key)) return;
    this.findings.set(key, {
      check: this.name,
      level,
      pluginId: this.candidate.manifest.id,
      ...breach,
      message,
      ...(registration && { registration: clean(registration) }),
      ...(counterexample !== undefined && { counterexample: clean(counterexample) }),
    });
  }

  /** The laws read the log, so nothing is kept out of it. */
  newRig(): Rig {
    return new Rig(this.plugin, { ...this.options, log: this.options.log ?? (() => {}), logLevel: "debug" });
  }

  /** In the author's own lines, where the loader has transformed the file. */
  locate(frame: Frame, owner: Pick<Owner, "explain"> | undefined): Location {
    return owner?.explain({ stack: frame.text }).location ?? placeOf(frame);
  }

  /** On a new host with an empty store, which is closed afterwards. */
  async withHost<A>(use: (subject: Subject) => Promise<A>): Promise<A> {
    const rig = this.newRig();
    const { id } = this.candidate.manifest;
    const { host, open } = await openTestHost(rig);
    const service: Subject["service"] = (tag) => Context.unsafeGet(open().services, tag);
    const outcome = (): LoadOutcome | undefined => service(Plugins).current().outcomes.get(id);
    const subject: Subject = {
      host,
      rig,
      service,
      entry: () => entryIn(service(PluginCatalog), id),
      loaded: () => mustBeLoaded(outcome()),
      registry: () => ownedBy(service(Plugins).current().registry, subject.loaded().owner),
      start: async () => {
        if (!outcome()) await rig.settle(service(Plugins).load(subject.entry()));
        subject.loaded();
      },
      restart: () => host.restart().then(subject.start),
    };
    try {
      this.redact = service(Reporter).redact;
      await subject.start();
      return await use(subject);
    } finally {
      await host.close();
    }
  }
}

export const entryIn = ({ plugins }: PluginCatalog["Type"], id: string): CatalogEntry => {
  const entry = plugins.find((plugin) => plugin.id === id);
  if (!entry) throw disabled();
  if (!entry.enablement.enabled) throw disabled(entry.enablement);
  return entry;
};
