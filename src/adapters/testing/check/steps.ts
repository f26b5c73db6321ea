/** The steps of `plugins check`, in order. */

import { setTimeout as sleep } from "node:timers/promises";
import * as Effect from "effect/Effect";
import { deprecations, onTarget, portability } from "../../../domain/checks/portability.js";
import { type Release, releaseNamed } from "../../../domain/checks/releases.js";
import type { Step } from "../../../domain/checks/report.js";
import { PLUGIN_API_VERSION } from "../../../domain/contract/api.js";
import type { Code } from "../../../domain/diagnostics/codes.js";
import { about, type Diagnostic, type Location, type Problem } from "../../../domain/diagnostics/diagnostic.js";
import type { LogRecord } from "../../../domain/diagnostics/log-record.js";
import { dependenciesOf } from "../../../domain/installs/dependencies.js";
import type { Loaded } from "../../../domain/registrations/snapshot.js";
import { messageOf, stackOf } from "../../../domain/text.js";
import { Inspector } from "../../../services/plugins/inspector.js";
import { FIRST_STEP, type Job } from "../../check/job.js";
import { MARK } from "../../check/strays.js";
import { packageJsonIn } from "../../installs/copy-folder.js";
import type { ContractOptions, SuiteName } from "../contracts/options.js";
import { type Check, contractChecks } from "../contracts/suites.js";
import { loadOn } from "../load-plugin.js";
import { Rig } from "../rig.js";
import { aliasOf } from "../runners/scripts.js";
import type { Journal } from "./journal.js";
import { type Package, packageOnTarget, packagingFaults } from "./packaging.js";
import { watchChildren } from "./watchers.js";

/** How long a step waits, after its work, for what the plugin has put off. */
const LINGER_MS = 200;

/** What a host may come to say only once the plugin runs. The suites tell of its other faults themselves. */
const OVERHEARD: ReadonlyArray<Code> = ["registration_late", "plugin_not_portable", "sdk_symbol_missing"];

/** The flags that some checks wait for, since those call what may act on the world. */
const FLAGS: Partial<Record<SuiteName, string>> = {
  tools: "--exercise",
  hooks: "--exercise",
  context: "--exercise",
  workers: "--worker-profile",
};

const LOAD = "load";
const WARNINGS = "deprecations and portability";
const END = "after closing";

export class Steps {
  private loaded: Loaded | undefined;
  /** The diagnostics of the first load, which a timer may still add to. */
  private ofLoad = (): ReadonlyArray<Diagnostic> => [];
  private readonly notPortable: Diagnostic[] = [];
  private readonly options: ContractOptions;
  private readonly leftRunning: ReturnType<typeof watchChildren>;

  constructor(
    private readonly job: Job,
    private readonly pack: Package,
    private readonly journal: Journal,
  ) {
    const { pluginConfig, exercise, workerProfile, seed, scratch } = job;
    const log = ({ diagnostic, message }: LogRecord): void => {
      // What the plugin logs counts towards its output.
      if (!diagnostic) process.stderr.write(`${message}\n`);
      else if (OVERHEARD.includes(diagnostic.code)) this.hear(diagnostic);
    };
    // The kit grants conversation access, and naming a plugin enables it. This is all else that an operator could grant.
    const config = { plugins: { slots: { memory: pack.candidate.manifest.id } } };
    this.options = { built: true, config, pluginConfig, exercise, workerProfile, seed, log, env: { [MARK]: scratch } };
    this.leftRunning = watchChildren(scratch);
  }

  /** The place in the plugin's code. Only a load that has ended knows the lines. */
  readonly locate = (thrown: unknown): Location | undefined => {
    const frames = stackOf(thrown)?.split("\n") ?? [];
    const [file] = frames.flatMap((frame) =>
      this.pack.files.filter((each) => frame.includes(`${each}:`) || frame.includes(`${aliasOf(each)}:`)),
    );
    return this.loaded?.owner.explain(thrown).location ?? (file === undefined ? undefined : { file });
  };

  async run(): Promise<void> {
    const { job, pack, journal } = this;
    const { candidate } = pack;
    const faults = packagingFaults(pack, job.packed);
    const planned = candidate.problem ? [] : this.contracts();
    const warnings = job.target ? `${WARNINGS}, for OpenClaw ${job.target}` : WARNINGS;
    const plan = [FIRST_STEP, LOAD, warnings].map((name) => ({ name }));
    journal.write({ plan: [...plan, ...planned.map(({ name, skipped }) => ({ name, skipped })), { name: END }] });

    this.tell("error", faults);
    this.tell("warn", job.unchecked ? [job.unchecked] : []);
    if (!candidate.problem) await this.step(LOAD, () => this.load());
    await this.step(warnings, async () => this.warn());
    if (!this.loaded) {
      return journal.write({
        skipRest: candidate.problem ? "the package cannot be loaded" : "the plugin did not load",
      });
    }
    for (const { name, check } of planned) {
      if (!check) continue;
      const work = async (): Promise<void> => {
        for (const finding of await check.run()) journal.report(finding);
      };
      await this.step(name, work, check.suite === "workers" || (job.exercise && check.suite in FLAGS));
    }
    await this.step(END, async () => {
      await sleep(LINGER_MS);
      for (const diagnostic of this.ofLoad()) this.hear(diagnostic);
      // Some of what is deprecated or not portable shows only in a service or a handler.
      this.warn();
    });
  }

  /** Every check that there is, with the means to run those that the flags allow. */
  private contracts(): ReadonlyArray<Step & { readonly check?: Check }> {
    const { root, exercise } = this.job;
    const allowed = contractChecks(root, this.options).filter(
      ({ suite }) => exercise || !["hooks", "context"].includes(suite),
    );
    return contractChecks(root, { exercise: true, workerProfile: {} }).map(({ name, suite }) => {
      const check = allowed.find((each) => each.name === name);
      return check ? { name, check } : { name, skipped: `it takes ${FLAGS[suite]}` };
    });
  }

  private tell(level: Diagnostic["level"], problems: ReadonlyArray<Problem>): void {
    const { manifest, source } = this.pack.candidate;
    for (const problem of problems) this.journal.report(about({ id: manifest.id, source }, level, problem));
  }

  private hear(diagnostic: Diagnostic): void {
    if (diagnostic.code === "plugin_not_portable") this.notPortable.push(diagnostic);
    else this.journal.report(diagnostic);
  }

  private async step(name: string, work: () => Promise<void>, slow = false): Promise<void> {
    this.journal.write({ begin: name, slow });
    await work().catch((thrown: unknown) => {
      const message = `The step "${name}" could not be finished: ${messageOf(thrown)}`;
      this.tell("warn", [{ code: "check_incomplete", message, fix: "Mend the other findings, and check again." }]);
    });
    this.tell("error", await this.leftRunning());
  }

  /** Imports the plugin and has it register in `full` mode, whatever its `activation` says. Nothing is started. */
  private async load(): Promise<void> {
    const rig = new Rig(this.job.root, this.options);
    const loading = Effect.gen(this, function* () {
      const { snapshot, report } = yield* loadOn("full");
      const outcome = snapshot.outcomes.get(this.pack.candidate.manifest.id);
      if (outcome?.status === "loaded") this.loaded = outcome;
      this.ofLoad = snapshot.diagnostics;
      for (const diagnostic of [...report.diagnostics, ...(yield* (yield* Inspector).checkSkills)])
        this.hear(diagnostic);
      yield* Effect.promise(() => sleep(LINGER_MS));
      for (const diagnostic of this.ofLoad()) this.hear(diagnostic);
    });
    await rig.onCatalog(loading);
  }

  private warn(): void {
    const { job, pack, loaded } = this;
    const { manifest, locateInManifest } = pack.candidate;
    const release = releaseNamed(job.target ?? PLUGIN_API_VERSION) as Release;
    const subject = {
      manifest,
      inManifest: (key: string) => locateInManifest?.([key]),
      dependencies: dependenciesOf(packageJsonIn(job.root)).map(({ name }) => name),
      imports: pack.imports,
      registrations: loaded?.draft.registrations ?? [],
      warnings: this.notPortable,
    };
    if (loaded) this.tell("warn", deprecations(loaded));
    this.tell(
      "warn",
      job.target ? [...packageOnTarget(pack, release), ...onTarget(subject, release)] : portability(subject, release),
    );
  }
}
