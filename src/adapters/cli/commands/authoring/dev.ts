/** `plugins dev`: a gateway of its own for one plugin, which reloads that plugin when its files are saved. */
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { secretFor } from "../../../../domain/config/listener.js";
import { formatDiagnostic, type Problem, problemOf } from "../../../../domain/diagnostics/diagnostic.js";
import type { LogRecord } from "../../../../domain/diagnostics/log-record.js";
import { labelOf } from "../../../../domain/registrations/judge.js";
import { whyNotLoadable } from "../../../../domain/reload/plan.js";
import type { PluginReport } from "../../../../domain/reports/plugin-report.js";
import { plainLine } from "../../../../domain/text.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Reloads } from "../../../../services/host/reloads.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { Inspector } from "../../../../services/plugins/inspector.js";
import { PluginCatalog } from "../../../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../../../services/plugins/plugins.js";
import { DevPlugin } from "../../../authoring/dev-plugin.js";
import { AuthoringError, openFolder } from "../../../authoring/project.js";
import { MAX_WATCHED_FILES, Saves } from "../../../authoring/saves.js";
import { pointAtState, scratchState } from "../../../authoring/scratch-state.js";
import { fromUser } from "../../../config/environment.js";
import { realPath } from "../../../config/includes.js";
import { overlaid } from "../../../config/overlay.js";
import { looksLikePlugin } from "../../../discovery/plugin-package.js";
import { writeToStderr } from "../../../log/stderr.js";
import { portsWith } from "../../../presets/authoring.js";
import { gatewayHost } from "../../../presets/cli.js";
import type { Invocation } from "../../invocation.js";
import { readObjectArgument } from "../../json-argument.js";
import { passwordOf } from "../../listen-flags.js";
import { shellWord } from "../../terminal.js";
import { type RunFlags, runGateway } from "../gateway/gateway-run.js";

export interface DevFlags extends RunFlags {
  readonly pluginConfig?: string;
  readonly stateDir?: string;
}

const LOOK_MS = 100;

/** A file that is no code, and changes within this many looks of each of so many reloads, is the plugin's own doing. */
const ECHO_LOOKS = 15;
const MAX_ECHOES = 3;

const howToCall = (url: string, secret: string | undefined, report: PluginReport | undefined): string[] => {
  const [tool] = report?.plugin.toolNames ?? [];
  const [command] = report?.commands ?? [];
  const [method = "health"] = report?.gatewayMethods ?? [];
  const [route] = report?.registrations.find(({ method }) => method === "registerHttpRoute")?.names ?? [];
  const signIn = secret === undefined ? "" : ` -H "Authorization: Bearer ${secret}"`;
  const address = `--url ${url.replace(/^http/, "ws")}${secret === undefined ? "" : ` --token "${secret}"`}`;
  return [
    `Call it at ${url}:`,
    ...(tool ? [`  curl ${url}/tools/invoke${signIn} -d ${shellWord(JSON.stringify({ tool, args: {} }))}`] : []),
    ...(route ? [`  curl ${shellWord(url + route)}${signIn}`] : []),
    ...(command ? [`  echo ${shellWord(`/${command}`)} | chela chat ${address}`] : []),
    `  chela gateway call ${shellWord(method)} ${address}`,
  ];
};

/** Why a reload failed is told after each save, and so need not be logged as well. */
const log = (record: LogRecord): void => {
  if (record.diagnostic?.code !== "reload_failed") writeToStderr(record);
};

/** Its position, cause and fix, as they apply here. */
const explain = (problem: Problem): string =>
  plainLine(
    formatDiagnostic({
      ...problemOf(problem),
      message: problem.message.replace(/^The plugin ".*?" was not reloaded: /, ""),
      ...(problem.code === "plugin_config_invalid" && { fix: "Give its settings with --plugin-config." }),
    }),
  );

export const developPlugin = async (dir: string, given: DevFlags, invocation: Invocation): Promise<void> => {
  const folder = openFolder(dir);
  if (!looksLikePlugin(folder, false)) {
    const fix = 'Name the folder that holds openclaw.plugin.json, or make one with "chela plugins init".';
    throw new AuthoringError({ code: "plugin_path_missing", message: `${folder.root} holds no plugin.`, fix });
  }
  const settings = await readObjectArgument("--plugin-config", given.pluginConfig);
  const flags = { ...given, port: given.port ?? 0, bind: given.bind ?? "loopback" };
  const scratch = scratchState();
  const stateDir = pointAtState(flags.stateDir === undefined ? scratch : fromUser(flags.stateDir));
  // A file, so that the plugin can edit its config here as it can elsewhere.
  const blank = join(scratch, "chela.json5");
  writeFileSync(blank, "{}\n");
  const config = invocation.options.config ?? blank;
  // The last place where a token is looked for, so any that the user gave counts first.
  const madeUp = randomBytes(16).toString("hex");
  const env = { ...process.env, OPENCLAW_GATEWAY_TOKEN: madeUp };

  const saves = new Saves(folder.root, new Set());
  const plugin = new DevPlugin(folder, settings, stateDir);
  const say = (...lines: string[]): void => invocation.terminal.print(...lines);
  process.on("SIGHUP", () => process.emit("SIGTERM"));

  const alongside = (url: string) =>
    Effect.gen(function* () {
      const hostConfig = yield* HostConfig;
      const catalog = yield* PluginCatalog;
      const inspector = yield* Inspector;
      const plugins = yield* Plugins;
      const reloads = yield* Reloads;
      const { redact } = yield* Reporter;
      const secret = Either.getOrUndefined(
        secretFor(hostConfig.settings, { ...flags, password: passwordOf(flags) }, env),
      );
      const shownSecret = secret && (secret.value === madeUp ? madeUp : `<your ${secret.kind}>`);
      let lastAdvice = "";

      const tell = (verb: string, failure: Problem | undefined) =>
        Effect.gen(function* () {
          const { id } = plugin;
          const outcome = plugins.current().outcomes.get(id);
          const isServing = outcome?.status === "loaded";
          const problem =
            failure ?? (outcome?.status === "error" ? outcome.problem : whyNotLoadable(catalog.plugins, id));
          const described = yield* inspector.describe(plugins.current(), []);
          const report = isServing ? described.plugins.find((one) => one.plugin.id === id) : undefined;
          if (isServing) saves.follow(outcome.files);
          if (problem?.location && !/[/\\]node_modules[/\\]/.test(problem.location.file))
            saves.follow([problem.location.file]);
          const lines = problem
            ? [
                isServing ? `The last good version of ${id} still serves.` : `${id} is not loaded.`,
                `  ${explain(problem)}`,
              ]
            : [
                `${verb} ${id}. It registered${report?.registrations.length ? ":" : " nothing."}`,
                ...(report?.registrations ?? []).map(
                  ({ method, names, reason }) => `  ${plainLine(labelOf(method, names))}${reason ? `, inactive` : ""}`,
                ),
              ];
          const advice = howToCall(url, shownSecret, report);
          const isNews = advice.join() !== lastAdvice;
          lastAdvice = advice.join();
          say(...lines.map(redact), ...(isNews ? advice : []));
        });

      yield* plugins.started;
      for (const path of [stateDir, hostConfig.file ?? blank]) saves.ignored.add(realPath(path));
      yield* tell("Loaded", undefined);
      if (saves.isCutShort) say(`Only the nearest ${MAX_WATCHED_FILES} files are watched, and those that it imports.`);
      say(`Watching ${folder.root}. Press Ctrl-C to stop.`);

      let echoes = new Map<string, number>();
      for (let looks = 0; ; looks += 1) {
        yield* Effect.sleep(LOOK_MS);
        const saved = saves.take();
        if (saved.length === 0) continue;
        const data = saved.filter((file) => !/\.[cm]?[jt]sx?$|^package\.json$|\.plugin\.json$/.test(basename(file)));
        echoes = new Map(looks < ECHO_LOOKS ? data.map((file) => [file, (echoes.get(file) ?? 0) + 1]) : []);
        const own = data.filter((file) => (echoes.get(file) ?? 0) > MAX_ECHOES);
        for (const file of own) {
          saves.ignored.add(file);
          say(plainLine(`${relative(folder.root, file)} changes after each reload, so it is no longer watched.`));
        }
        if (own.length === saved.length) continue;
        plugin.reread();
        const reloaded = yield* Effect.either(reloads.apply([plugin.id]));
        yield* tell("Reloaded", Either.getOrUndefined(Either.flip(reloaded)));
        looks = 0;
      }
    });

  await runGateway(
    flags,
    // A plugin that is being written stays out of the database at the config's `storage.url`.
    { ...invocation, options: { ...invocation.options, config, stateDir, env, log, storage: "sqlite" } },
    {
      host: (options, inForce) => {
        const ports = portsWith(() => plugin.candidate, options);
        const granted = overlaid((read) => plugin.keysOver(read));
        return gatewayHost(options, inForce, Layer.provideMerge(granted, ports));
      },
      alongside,
    },
  );
};
