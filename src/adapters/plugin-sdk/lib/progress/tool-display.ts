import { normalizeLowercaseStringOrEmpty } from "../coerce/strings.js";

const ICONS = new Map(
  Object.entries({
    apply_patch: "🩹",
    bash: "🛠️",
    browser: "🌐",
    cron: "⏰",
    edit: "📝",
    exec: "🛠️",
    memory_get: "📓",
    memory_search: "🧠",
    message: "✉️",
    nodes: "📱",
    process: "🧰",
    progress_card: "🗺️",
    read: "📖",
    session_status: "📊",
    tool_call: "🧰",
    web_fetch: "📄",
    web_search: "🔎",
    write: "✍️",
  }),
);

/** Only the tools that most hosts have. */
export const iconOfTool = (name: string | undefined): string | undefined =>
  ICONS.get(normalizeLowercaseStringOrEmpty(name));

export const labelOfTool = (name: string): string =>
  name.replaceAll("_", " ").replace(/(?<=^| )\p{Ll}/gu, (first) => first.toUpperCase());
