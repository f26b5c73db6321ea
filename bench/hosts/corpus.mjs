// The published plugins that `npm run corpus` fetches, as a subject's config.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "../..");

/**
 * Those that OpenClaw 2026.7.35 loads at start too. Of the rest, some ask for a later release, it wants to fetch Mem0
 * again, and with the channel plugins it does not start without a network.
 */
const SHARED = [
  "context-compactor",
  "devclaw",
  "graphiti",
  "linear",
  "oh-my-openclaw",
  "ollama-web-search",
  "orchestra",
  "recipes",
];

/** Nothing until all are fetched. Of several that have the same channel, a host can run only the first. */
export const findCorpus = () => {
  const listed = JSON.parse(readFileSync(join(root, "test/full/corpus/plugins.json"), "utf8"));
  const all = Object.entries(listed).map(([slug, plugin]) => {
    const project = join(root, ".corpus", `${plugin.name.replace("/", "+")}@${plugin.version}`);
    return { ...plugin, project, folder: join(project, "node_modules", plugin.name), isShared: SHARED.includes(slug) };
  });
  if (!all.every(({ project }) => existsSync(join(project, "package-lock.json")))) return undefined;
  const channelOf = ({ id, expected }) => expected.channels?.[0] ?? id;
  return all.filter((plugin) => plugin === all.find((other) => channelOf(other) === channelOf(plugin)));
};

/** `subject`, with these plugins beside the benchmark's own. */
export const withPublished = (subject, plugins) => {
  const merged = (key) => Object.assign({}, ...plugins.map((plugin) => plugin[key]));
  // The hooks setting also has OpenClaw load a plugin at start.
  const entry = { enabled: true, hooks: { allowConversationAccess: true }, ...subject.eagerEntry };
  return {
    ...subject,
    published: plugins,
    env: { ...subject.env, ...merged("env") },
    more: {
      plugins: {
        slots: merged("slots"),
        entries: Object.fromEntries(plugins.map(({ id, config }) => [id, { ...entry, config }])),
      },
    },
  };
};
