import type { Command } from "commander";
import type { Invocation } from "../../invocation.js";
import type { Action } from "./infer-run.js";

/** A flag and its help. A `!` in front makes it required, and one whose value ends in `...` may be repeated. */
type Flags = Readonly<Record<string, string>>;

const AGENT = { "--agent <id>": "as this agent" };
const MODEL = { "--model <provider/model>": "this model, and no other" };
const PROVIDER = { "--provider <id>": "this provider, and no other" };
const TIMEOUT = { "--timeout-ms <ms>": "how long each provider may take" };
const OUTPUT = { "--output <path>": "copy the file here" };
const MAKING = { "!--prompt <text>": "what to make", ...MODEL, ...OUTPUT, ...TIMEOUT, ...AGENT };
const READING = { "--prompt <text>": "what to look or listen for", ...MODEL, ...TIMEOUT, ...AGENT };
const FILE = { "!--file <path>": "a path or an http(s) URL" };
const FILES = { "!--file <path...>": "a path or an http(s) URL; repeat it for more" };
const DURATION = { "--duration <seconds>": "how long it lasts" };
const SHAPE = {
  "--size <size>": "such as 1536x1024",
  "--aspect-ratio <ratio>": "such as 16:9",
  "--resolution <value>": "such as 2K or 720P",
};
const PICTURE = {
  ...MAKING,
  ...SHAPE,
  "--count <n>": "how many",
  "--quality <value>": "low, medium, high or auto",
  "--output-format <format>": "png, jpeg or webp",
  "--background <value>": "transparent, opaque or auto",
};
const LISTING = ["List the providers, and what each lacks", AGENT] as const;

const GROUPS: Readonly<Record<string, string>> = {
  web: "Search the web, and fetch pages",
  tts: "Turn text into speech",
  audio: "Transcribe audio",
  image: "Make and describe images",
  video: "Make and describe videos",
  music: "Make music",
};

const COMMANDS: Record<Action, readonly [description: string, flags: Flags]> = {
  "web.search": [
    "Search the web",
    { "!--query <text>": "what to look for", ...PROVIDER, "--limit <n>": "how many results" },
  ],
  "web.fetch": [
    "Get a page's text",
    { "!--url <url>": "the page", ...PROVIDER, "--format <format>": "markdown or text" },
  ],
  "web.providers": LISTING,
  "tts.convert": [
    "Save text as speech",
    {
      "!--text <text>": "what to say",
      "--channel <id>": "in this channel's format",
      "--voice <id>": "this voice",
      ...PROVIDER,
      ...MODEL,
      ...OUTPUT,
      ...AGENT,
    },
  ],
  "tts.voices": ["List a provider's voices", { ...PROVIDER, ...AGENT }],
  "tts.providers": LISTING,
  "audio.transcribe": ["Transcribe an audio file", { ...FILE, ...READING, "--language <code>": "the language spoken" }],
  "audio.providers": LISTING,
  "image.generate": ["Make an image", PICTURE],
  "image.edit": ["Make an image from others", { ...FILES, ...PICTURE }],
  "image.describe": ["Describe an image", { ...FILE, ...READING }],
  "image.describe-many": ["Describe several images", { ...FILES, ...READING }],
  "image.providers": LISTING,
  "video.generate": [
    "Make a video",
    { ...MAKING, ...SHAPE, ...DURATION, "--audio": "with sound", "--watermark": "with the provider's watermark" },
  ],
  "video.describe": ["Describe a video", { ...FILE, ...READING }],
  "video.providers": LISTING,
  "music.generate": [
    "Make a piece of music",
    {
      ...MAKING,
      ...DURATION,
      "--lyrics <text>": "the words",
      "--instrumental": "no vocals",
      "--format <format>": "mp3 or wav",
    },
  ],
  "music.providers": LISTING,
};

export const addInferCommands = (program: Command, invocation: Invocation): void => {
  const infer = program
    .command("infer")
    .alias("capability")
    .description("Search, fetch, speak, transcribe and make media, with plugins' providers");
  for (const [group, about] of Object.entries(GROUPS)) {
    const parent = infer.command(group).description(about);
    for (const [action, [description, flags]] of Object.entries(COMMANDS)) {
      if (!action.startsWith(`${group}.`)) continue;
      const command = parent.command(action.slice(group.length + 1)).description(description);
      for (const [flag, help] of Object.entries(flags)) {
        if (flag.startsWith("!")) command.requiredOption(flag.slice(1), help);
        else command.option(flag, help);
      }
      command
        .option("--local", "in this process, which is the only way")
        .option("--json", "print JSON")
        .action(async (given) => (await import("./infer-run.js")).run(invocation, action as Action, given));
    }
  }
};
