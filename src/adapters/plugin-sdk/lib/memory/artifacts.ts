/** The files that a memory plugin which keeps Markdown in the workspace can offer as its `publicArtifacts`. */
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { MemoryPublicArtifact } from "../../../../domain/contract/memory.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { listAgentIds } from "../../agent-scope-runtime.js";
import { fileExists } from "../files/regular.js";
import { requireHost } from "../require-host.js";
import { EVENT_LOG } from "./event-log.js";

/** It follows no link. */
const notesUnder = async (workspaceDir: string, folder: string): Promise<string[]> => {
  const entries = await readdir(join(workspaceDir, folder), { withFileTypes: true }).catch(() => []);
  const found = entries.map(async (entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return notesUnder(workspaceDir, path);
    return entry.isFile() && path.endsWith(".md") ? [path] : [];
  });
  return (await Promise.all(found)).flat().sort();
};

export const listMemoryWorkspacePublicArtifacts = async (params: {
  workspaceDir: string;
  agentIds: string[];
}): Promise<MemoryPublicArtifact[]> => {
  const { workspaceDir, agentIds } = params;
  const artifact = (kind: string, relativePath: string): MemoryPublicArtifact => ({
    kind,
    workspaceDir,
    relativePath,
    absolutePath: join(workspaceDir, relativePath),
    agentIds: [...agentIds],
    contentType: relativePath === EVENT_LOG ? "json" : "markdown",
  });
  const notes = await notesUnder(workspaceDir, "memory");
  return [
    artifact("memory-root", "MEMORY.md"),
    ...notes.map((path) => artifact(path.startsWith("memory/dreaming/") ? "dream-report" : "daily-note", path)),
    artifact("event-log", EVENT_LOG),
  ].filter(({ absolutePath }) => fileExists(absolutePath));
};

export const listMemoryHostPublicArtifacts = async (params: {
  cfg: OpenClawConfig;
}): Promise<MemoryPublicArtifact[]> => {
  const { agent } = requireHost("listMemoryHostPublicArtifacts").runtime;
  const workspaces = new Map<string, string[]>();
  for (const id of listAgentIds(params.cfg)) {
    const dir = agent.resolveAgentWorkspaceDir(params.cfg, id);
    workspaces.set(dir, [...(workspaces.get(dir) ?? []), id]);
  }
  const lists = [...workspaces].map(([workspaceDir, agentIds]) =>
    listMemoryWorkspacePublicArtifacts({ workspaceDir, agentIds }),
  );
  return (await Promise.all(lists)).flat();
};
