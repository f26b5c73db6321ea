import { type Registry, registered } from "../registrations/registry.js";

/** What plugins' commands tell the model on one surface, in load order, and each text once. */
export const guidanceSection = (registry: Registry, surface: string): string => {
  const texts = registered(registry, "registerCommand")
    .flatMap(({ args: [command] }) => command.agentPromptGuidance ?? [])
    .flatMap((entry) => {
      if (typeof entry === "string") return entry;
      const surfaces = entry.surfaces?.map((name) => (name === "pi_main" ? "openclaw_main" : name));
      return !surfaces || surfaces.some((name) => name === surface) ? entry.text : [];
    });
  return texts.length > 0 ? ["# Guidance from plugins", ...new Set(texts.map((text) => text.trim()))].join("\n\n") : "";
};
