import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { trace, traced, user } from "../support/cli.js";
import { writeFiles } from "../support/scratch.js";

const read = (...path) => readFileSync(join(...path), "utf8");
const CONFIG = ".chela/chela.json5";

describe("doctor", () => {
  const lab = {
    source: traced(
      "lab",
      'api.registerCli(({ program }) => program.command("lab").action(() => console.log(api.pluginConfig.key)), { commands: ["lab"] });',
    ),
    manifest: { configSchema: { type: "object", required: ["key"] } },
    files: {
      "setup-api.js": traced(
        "setup",
        `api.registerConfigMigration((config) => {
          const own = config.plugins.entries.lab.config;
          if (!own.old) return null;
          own.key = own.old;
          delete own.old;
          return { config, changes: ["Renamed old to key."] };
        });`,
      ),
    },
  };
  const env = { LAB: "from-the-environment" };
  const text = `// mine\n{\n  plugins: {\n    load: { paths: ["../plugins/lab"] }, // here\n    entries: { lab: { config: { old: "\${LAB}" } } },\n  },\n}\n`;
  const legacy = () => {
    const someone = user({ lab });
    writeFiles(someone.home, { [CONFIG]: text });
    return someone;
  };

  it("shows a migration, then writes it with comments and references kept, once", async () => {
    const { chela, home } = legacy();
    const shown = await chela("doctor", { env });
    expect(shown.stdout).toContain("Renamed old to key.");
    expect([shown.code, trace(shown, "mode"), read(home, CONFIG)]).toEqual([0, ["setup setup-only"], text]);

    const { json } = await chela("doctor --fix --json", { env });
    expect(read(home, CONFIG)).toMatch(/^\/\/ mine\n.*\/\/ here\n.*key: "\$\{LAB\}"/s);
    expect(read(home, CONFIG)).not.toContain("old");
    expect(read(json.backupPath)).toBe(text);
    expect((await chela("doctor --fix --json", { env })).json).toMatchObject({ ok: true, written: false });
  });

  it("gives a plugin's command the migrated config, and runs nothing for a listing", async () => {
    const { chela } = legacy();
    expect((await chela("lab", { env })).stdout).toBe(`${env.LAB}\n`);
    expect(trace(await chela("plugins list", { env }), "imported")).toEqual([]);
  });

  it("does not write OpenClaw's config", async () => {
    const { chela, home } = legacy();
    const run = await chela("doctor --fix --json", { env: { ...env, OPENCLAW_CONFIG_PATH: join(home, CONFIG) } });
    expect([run.code, run.json.error.code, read(home, CONFIG)]).toEqual([1, "config_read_only", text]);
  });

  it("fails on what no migration mends", async () => {
    const { code, json } = await user({ lab }, { plugins: { entries: { lab: { config: {} } } } }).chela(
      "doctor --json",
    );
    expect([code, json.diagnostics]).toMatchObject([1, [{ pluginId: "lab", code: "plugin_config_invalid" }]]);
  });
});

describe("migrate", () => {
  const source = `
    import fs from "node:fs";
    import * as m from "openclaw/plugin-sdk/migration";
    import * as r from "openclaw/plugin-sdk/migration-runtime";
    export default (api) => api.registerMigrationProvider({
      id: "old", label: "Old",
      prepareApply: () => ({ dispose: () => console.error("disposed") }),
      plan(ctx) {
        if (!ctx.source) throw new Error("no source");
        const target = r.resolvePlannedMigrationTargets(ctx).workspaceDir + "/notes.md";
        const status = fs.existsSync(target) && !ctx.overwrite ? "conflict" : "planned";
        const value = { url: "u", ...(ctx.includeSecrets && { apiKey: "imported-key" }) };
        const items = [
          m.createMigrationItem({ id: "skill:notes", kind: "skill", action: "copy", source: ctx.source + "/notes.md", target, status }),
          m.createMigrationConfigPatchItem({ id: "config", target: "old", path: ["old"], value, message: "m" }),
        ];
        return { providerId: this.id, source: ctx.source, items, summary: m.summarizeMigrationItems(items) };
      },
      async apply(ctx, plan) {
        const runtime = r.withCachedMigrationConfigRuntime(ctx.runtime ?? api.runtime, ctx.config);
        const [file, patch] = plan.items;
        const items = [
          file.status === "planned" ? await r.copyMigrationFileItem(file, ctx.reportDir, ctx) : file,
          await m.applyMigrationConfigPatchItem({ ...ctx, runtime }, patch),
        ];
        const result = { ...plan, items, reportDir: ctx.reportDir };
        await r.writeMigrationReport(result);
        return result;
      },
    });`;
  const NOTES = ".chela/workspace/notes.md";
  const mover = (files = {}) => {
    const someone = user({
      old: { source, manifest: { contracts: { migrationProviders: ["old"] } } },
      other: { source: traced("other") },
    });
    writeFiles(someone.home, { "from/notes.md": "theirs", ...files });
    return someone;
  };

  it("lists the providers", async () => {
    expect((await mover().chela("migrate list --json")).json).toEqual({ providers: [{ id: "old", label: "Old" }] });
  });

  it.each(["plan old", "old --dry-run --yes", "old", "apply old"])(
    "changes nothing on migrate %s --json",
    async (words) => {
      const { chela, home } = mover();
      const run = await chela(`migrate ${words} --from from --json`);
      expect(run.json).toMatchObject({ providerId: "old", source: join(home, "from"), summary: { planned: 2 } });
      expect([run.code, existsSync(join(home, NOTES)), trace(run, "imported")]).toEqual([0, false, []]);
    },
  );

  it("backs up, applies, and shows no secret that it imports", async () => {
    const { chela, home } = mover({ [NOTES]: "mine" });
    const run = await chela("migrate --overwrite apply old --from from --yes --include-secrets --json");
    const { summary, backupPath, reportDir } = run.json;
    expect([run.code, summary.migrated, read(home, NOTES), run.stderr]).toEqual([0, 2, "theirs", "disposed\n"]);
    expect(read(home, CONFIG)).toContain("imported-key");
    expect(run.stdout + read(reportDir, "report.json")).not.toContain("imported-key");
    expect(execFileSync("tar", ["-xOf", backupPath, join(home, NOTES).slice(1)]).toString()).toBe("mine");
    expect(statSync(backupPath).mode & 0o777).toBe(0o600);
  });

  it("warns that its backup does not hold a store in PostgreSQL", async () => {
    const { chela, configure } = mover();
    const plan = async () => (await chela("migrate plan old --from from")).stdout;
    expect(await plan()).not.toContain("storage export");
    configure({ storage: { url: "${DATABASE_URL}" } });
    expect(await plan()).toContain("storage export");
  });

  it("refuses a conflict, unless other items are chosen", async () => {
    const { chela, home } = mover({ [NOTES]: "mine" });
    expect((await chela("migrate old --from from --yes --json")).json.error.code).toBe("migration_conflict");
    expect(read(home, CONFIG)).not.toContain("url");
    const run = await chela(
      "migrate --no-auth-credentials apply old --from from --yes --item config --include-secrets",
    );
    expect(run.stdout).toContain("2 items (migrated: 1, skipped: 1)");
    expect([read(home, NOTES), /url/.test(read(home, CONFIG)), /apiKey/.test(read(home, CONFIG))]).toEqual([
      "mine",
      true,
      false,
    ]);
  });

  it("prints the whole result and fails when an item does", async () => {
    const { code, json } = await mover().chela("migrate apply old --from nowhere --yes --json");
    expect([code, json.summary]).toMatchObject([1, { errors: 1, migrated: 1 }]);
  });

  it.each([
    ["odl --yes", /migration_provider_not_found/],
    ["old --yes", /Planning failed: no source/],
    ["apply old --from from", /pass --yes/],
    ["apply old --from from --yes --dry-run", /no dry run/],
    ["apply old --from from --yes --no-backup", /--force/],
    ["apply old --from from --yes --skill nots", /The ids are: skill:notes/],
    ["apply old --from from --yes --backup-output from/notes.md", /backup_failed/],
  ])("refuses migrate %s", async (words, message) => {
    const { chela, home } = mover();
    const { code, stderr } = await chela(`migrate ${words}`);
    expect(stderr).toMatch(message);
    expect([code, existsSync(join(home, NOTES)), read(home, "from/notes.md")]).toEqual([1, false, "theirs"]);
  });
});

describe("security audit", () => {
  const token = "0123456789abcdef0123456789abcdef";
  const idsOf = ({ findings }) => findings.map(({ checkId }) => checkId);
  const lab = {
    manifest: { configContracts: { dangerousFlags: [{ path: "hosts.*.insecure", equals: true }] } },
    source: `console.error("imported lab");
      const finding = (checkId, detail) => [{ checkId, severity: "critical", title: "t", detail }];
      export default {
        securityAuditCollectors: [async ({ config }) => finding("lab.entry", "saw " + config.gateway.auth.token)],
        register(api) {
          api.registerService({ id: "s", start: () => console.error("started") });
          api.registerSecurityAuditCollector(({ configPath }) => finding("lab.api", configPath));
          api.registerSecurityAuditCollector(() => { throw new Error("boom"); });
          api.registerSecurityAuditCollector(() => [{ checkId: "x", severity: "high" }]);
        },
      };`,
  };

  it("joins the plugins' findings to the host's", async () => {
    const plugins = { entries: { lab: { config: { hosts: [{ insecure: false }, { insecure: true }] } } } };
    const security = { audit: { suppressions: [{ checkId: "lab.api", reason: "known" }] } };
    const { chela, home } = user({ lab }, { gateway: { auth: { token } }, plugins, security });
    chmodSync(join(home, ".chela"), 0o700);
    chmodSync(join(home, CONFIG), 0o600);
    const { json, stdout, stderr } = await chela("security audit --json");
    expect(idsOf(json)).toEqual([
      "lab.entry",
      "plugins.extensions_no_allowlist",
      "config.insecure_or_dangerous_flags",
      "plugins.lab.security_audit_failed",
      "plugins.lab.security_audit_failed",
      "security.audit.suppressions.active",
    ]);
    expect(json).toMatchObject({
      summary: { critical: 1, warn: 4, info: 1 },
      suppressedFindings: [{ detail: join(home, CONFIG), suppression: { reason: "known" } }],
    });
    expect(stdout + stderr).not.toMatch(new RegExp(`${token}|started`));
    expect(trace(await chela("security audit --no-plugins"), "imported")).toEqual([]);
  });

  it("finds files that others can read, and mends them", async () => {
    const { chela, home } = user();
    writeFiles(home, { [CONFIG]: { gateway: { $include: "./more.json5" } }, ".chela/more.json5": { auth: { token } } });
    for (const [name, mode] of [
      [".chela", 0o755],
      [CONFIG, 0o666],
      [".chela/more.json5", 0o640],
    ] as const)
      chmodSync(join(home, name), mode);
    expect(idsOf((await chela("security audit --json")).json)).toEqual([
      "fs.config.perms_writable",
      "fs.state_dir.perms_readable",
      "fs.config_include.perms_group_readable",
    ]);
    expect((await chela("security audit --fix --json")).json).toMatchObject({
      fix: { ok: true },
      report: { findings: [] },
    });
    expect(statSync(join(home, CONFIG)).mode & 0o777).toBe(0o600);
  });

  it("judges a secret behind a reference, or says that it cannot", async () => {
    const { chela } = user({}, { gateway: { auth: { token: { source: "env", provider: "default", id: "T" } } } });
    expect(idsOf((await chela("security audit --json", { env: { T: "weak" } })).json)).toContain(
      "gateway.token_too_short",
    );
    expect((await chela("security audit --json")).json.secretDiagnostics).toHaveLength(1);
  });
});
