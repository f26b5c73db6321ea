import * as Context from "effect/Context";
import type { PluginLogger } from "../../domain/contract/values.js";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { LogRecord } from "../../domain/diagnostics/log-record.js";

/** A host's log and its diagnostics. All that passes through here has secrets taken out. */
export class Reporter extends Context.Tag("chela/Reporter")<
  Reporter,
  {
    readonly log: (record: LogRecord) => void;
    /** A plugin's logger. It takes any values, as `console` does, since plugins pass errors and objects. */
    readonly loggerFor: (pluginId: string, prefix?: string) => Required<PluginLogger>;
    readonly verbose: boolean;
    /** For a lasting fault: it is kept, and logged the first time. */
    readonly report: (diagnostic: Diagnostic) => void;
    /** For a passing one, such as a handler that threw: it is logged every time, and not kept. */
    readonly incident: (diagnostic: Diagnostic, stack?: string) => void;
    readonly diagnostics: () => ReadonlyArray<Diagnostic>;
    /** Puts `found` in the place of the kept diagnostics that are `stale`. One that stands is not logged again. */
    readonly revise: (stale: (diagnostic: Diagnostic) => boolean, found?: ReadonlyArray<Diagnostic>) => void;
    /** Makes a secret known. */
    readonly conceal: (secret: string) => void;
    /** The same, for secrets that must stay known however many others come. It gives the way to say that their use is over. */
    readonly concealWhile: (secrets: ReadonlyArray<string>) => () => void;
    /** Masks known secrets alone. Of a text that `mayGrow`, it leaves off an end that could become one. */
    readonly maskKnown: (text: string, mayGrow?: boolean) => string;
    readonly redact: (text: string) => string;
  }
>() {}
