import { type Registry, registered } from "../registrations/registry.js";

const canonical = (surface: string): string => (surface === "pi_main" ? "openclaw_main" : surface);

/**
 * What plugins' commands tell the model on one surface, in load order, and each text once. An entry that names no
 * surface counts `withGlobal`.
 */
export const guidanceFor = (registry: Registry, surface: string | undefined, withGlobal: boolean): string[] => {
  const texts = registered(registry, "registerCommand")
    .flatMap(({ args: [command] }) => command.agentPromptGuidance ?? [])
    .map((entry) => (typeof entry === "string" ? { text: entry } : entry))
    .filter(({ surfaces }) =>
      surfaces ? surface === undefined || surfaces.map(canonical).includes(canonical(surface)) : withGlobal,
    );
  return [...new Set(texts.map(({ text }) => text.trim()))];
};

/** Codex takes only what was written for it. */
export const guidanceSection = (registry: Registry, surface: string): string => {
  const texts = guidanceFor(registry, surface, surface !== "codex_app_server");
  return texts.length > 0 ? ["# Guidance from plugins", ...texts].join("\n\n") : "";
};
