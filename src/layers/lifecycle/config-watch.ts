import * as Effect from "effect/Effect";
import { Activity } from "../../services/activity.js";
import { ConfigSource } from "../../services/config-source.js";
import { HostConfig } from "../../services/host-config.js";
import { PluginSource } from "../../services/plugin-source.js";
import { Reloads } from "../../services/reloads.js";
import { Reporter } from "../../services/reporter.js";

export const POLL_MS = 250;

/** A plugin's edit within this many looks of a reload counts as that reload's echo. */
const ECHO_POLLS = 8;
const MAX_ECHOES = 3;

export type WatchNeeds = Activity | ConfigSource | HostConfig | PluginSource | Reloads | Reporter;

/**
 * Reloads once the config and the install records have changed and then stood still for one look, so that a file is not
 * read half written. It polls, since file events miss a swapped link, a mounted folder and a file that is yet to be made.
 */
export const makeConfigWatch: Effect.Effect<(onRestartOwed: () => void) => Effect.Effect<never>, never, WatchNeeds> =
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const sources = [yield* ConfigSource, yield* PluginSource];
    const reloads = yield* Reloads;
    const reporter = yield* Reporter;
    const look = (): string => sources.map((source) => source.stamp?.() ?? "").join("");
    const modeIn = ({ settings }: Pick<HostConfig["Type"], "settings">) => settings.gateway?.reload?.mode ?? "hybrid";
    let handled = "";
    let seen = "";
    let edits = config.edits();
    let pollsSinceReload = ECHO_POLLS;
    let echoes = 0;

    const isLooping = (): boolean => {
      echoes = config.edits() !== edits && pollsSinceReload < ECHO_POLLS ? echoes + 1 : 0;
      edits = config.edits();
      if (echoes < MAX_ECHOES) return false;
      reporter.incident({
        level: "warn",
        code: "reload_loop",
        message: "Plugins keep editing the config as they are reloaded, so their last edit is not acted on.",
        fix: "Mend the plugin that edits it, or give that key a noopPrefixes rule.",
      });
      return true;
    };

    return (onRestartOwed) =>
      Effect.gen(function* () {
        yield* Effect.sleep(POLL_MS);
        pollsSinceReload += 1;
        const before = seen;
        seen = look();
        if (seen === handled || seen !== before || activity.refusal()) return;
        handled = seen;
        // The file's own mode counts, so that one edit can switch watching off or on and change other keys too.
        const mode = modeIn(yield* Effect.orElseSucceed(config.reread, () => config));
        if (mode === "off" || isLooping()) return;
        const { restartRequired, pluginIds } = yield* reloads.apply();
        if (pluginIds.length > 0) pollsSinceReload = 0;
        if (restartRequired && mode !== "hot") onRestartOwed();
      }).pipe(
        // A reload that is refused has left its diagnostic.
        Effect.ignore,
        Effect.forever,
      );
  });
