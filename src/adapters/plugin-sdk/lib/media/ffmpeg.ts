/** The system's `ffmpeg` and `ffprobe`. No shell stands between the arguments and the program. */
import { spawn } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";
import { getIn } from "../../../../domain/data.js";
import { asPositiveSafeInteger, parseStrictPositiveInteger } from "../coerce/numbers.js";
import { currentEnv } from "../files/home.js";
import { isProgram } from "../files/programs.js";
import { createTempDownloadTarget } from "../files/temp.js";
import { readByteStreamWithLimit } from "../http/streams.js";
import { withTimeout } from "../timing/with-timeout.js";

export interface MediaExecOptions {
  timeoutMs?: number;
  maxBufferBytes?: number;
  input?: Buffer | string;
  stdinFileDescriptor?: number;
}

type Program = "ffmpeg" | "ffprobe";

const TIMEOUT_MS = { ffmpeg: 45_000, ffprobe: 10_000 };
const MAX_OUTPUT_BYTES = 10 * 1024 * 1024;
export const MEDIA_FFMPEG_MAX_AUDIO_DURATION_SECS = 1200;

/** For a stranger's file: a playlist among its bytes must not make the program open other files or addresses. */
const SINGLE_FILE = [
  "-protocol_whitelist",
  "file",
  "-format_whitelist",
  "aac,aiff,amr,asf,avi,caf,flac,flv,matroska,mov,mp3,mpegts,ogg,wav,gif,apng,bmp_pipe,jpeg_pipe,png_pipe,tiff_pipe,webp_pipe",
];

const problem = (code: string, message: string): Error => Object.assign(new Error(message), { code });

/** A relative entry of `PATH` is passed over, since the working folder may hold a stranger's files. */
export const findProgram = (name: Program): string | undefined =>
  (currentEnv().PATH ?? "")
    .split(delimiter)
    .filter((dir) => isAbsolute(dir))
    .map((dir) => join(dir, process.platform === "win32" ? `${name}.exe` : name))
    .find(isProgram);

const requireProgram = (name: Program): string => {
  const path = findProgram(name);
  if (path) return path;
  throw problem("media_program_missing", `${name} is not on the PATH. Install FFmpeg, as with "apt install ffmpeg".`);
};

export const resolveFfmpegBin = (): string => requireProgram("ffmpeg");

const run = async (name: Program, args: string[], options: MediaExecOptions = {}): Promise<string> => {
  const { timeoutMs = TIMEOUT_MS[name], maxBufferBytes: maxBytes = MAX_OUTPUT_BYTES } = options;
  const child = spawn(requireProgram(name), args, {
    env: currentEnv(),
    stdio: [options.stdinFileDescriptor ?? "pipe", "pipe", "pipe"],
    windowsHide: true,
  });
  // The program may have read all that it needs, and gone.
  child.stdin?.on("error", () => {}).end(options.input);
  const onOverflow = () => problem("media_program_failed", `${name} wrote more than ${maxBytes} bytes.`);
  const read = async (stream: AsyncIterable<unknown> | null): Promise<string> =>
    stream ? String(await readByteStreamWithLimit(stream, { maxBytes, onOverflow })) : "";
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve(code ?? signal));
  });
  const createError = () => problem("media_program_timeout", `${name} was stopped after ${timeoutMs} ms.`);
  try {
    const outcome = Promise.all([ended, read(child.stdout), read(child.stderr)]);
    const [status, stdout, stderr] = await withTimeout(outcome, timeoutMs, { createError });
    if (status === 0) return stdout;
    throw problem("media_program_failed", `${name} ended with ${status}: ${stderr.trim().slice(-500)}`);
  } finally {
    child.kill("SIGKILL");
  }
};

export const runFfmpeg = (args: string[], options?: MediaExecOptions): Promise<string> => run("ffmpeg", args, options);

export const runFfprobe = (args: string[], options?: MediaExecOptions): Promise<string> =>
  run("ffprobe", args, options);

/** Gives `use` the arguments that name these bytes as the input, and a path for the output. Both files go afterwards. */
const withInput = async <A>(bytes: Uint8Array, use: (input: string[], output: string) => Promise<A>): Promise<A> => {
  const { path, file, cleanup } = await createTempDownloadTarget({ prefix: "ffmpeg", fileName: "input" });
  try {
    await writeFile(path, bytes, { mode: 0o600 });
    return await use(["-v", "error", ...SINGLE_FILE, "-i", path], file("output"));
  } finally {
    await cleanup();
  }
};

/** `outputArgs` must name the format. */
export const convert = (bytes: Uint8Array, outputArgs: string[], timeoutMs?: number): Promise<Buffer> =>
  withInput(bytes, async (input, output) => {
    await runFfmpeg([...input, ...outputArgs, output], { timeoutMs });
    return readFile(output);
  });

export const transcodeAudioBufferToOpus = (params: {
  audioBuffer: Buffer;
  timeoutMs?: number;
  sampleRateHz?: number;
  bitrate?: string;
  channels?: number;
  maxDurationSeconds?: number;
  /** These four name OpenClaw's temporary files. Here the bytes alone tell the format. */
  inputExtension?: string;
  inputFileName?: string;
  tempPrefix?: string;
  outputFileName?: string;
}): Promise<Buffer> => {
  const { sampleRateHz = 48_000, bitrate = "64k", channels = 1, maxDurationSeconds } = params;
  const length = maxDurationSeconds === undefined ? [] : ["-t", maxDurationSeconds];
  const args = [
    "-vn",
    ...length,
    "-c:a",
    "libopus",
    "-b:a",
    bitrate,
    "-ar",
    sampleRateHz,
    "-ac",
    channels,
    "-f",
    "opus",
  ];
  return convert(params.audioBuffer, args.map(String), params.timeoutMs);
};

/** As it is shown, so turned if the file says so. Absent if it cannot be told. */
export const probeVideoDimensions = async (buffer: Buffer): Promise<{ width: number; height: number } | undefined> => {
  const query = [
    "-select_streams",
    "v:0",
    "-show_entries",
    "stream=width,height:stream_side_data=rotation",
    "-of",
    "json",
  ];
  const report = await withInput(buffer, async (input) => JSON.parse(await runFfprobe([...input, ...query]))).catch(
    () => {},
  );
  const [width, height] = ["width", "height"].map((side) => asPositiveSafeInteger(getIn(report, ["streams", 0, side])));
  if (!width || !height) return undefined;
  const isTurned = Math.abs(Number(getIn(report, ["streams", 0, "side_data_list", 0, "rotation"]))) % 180 === 90;
  return isTurned ? { width: height, height: width } : { width, height };
};

export const parseFfprobeCodecAndSampleRate = (
  stdout: string,
): { codec: string | null; sampleRateHz: number | null } => {
  const [codec, rate] = stdout
    .trim()
    .toLowerCase()
    .split(/[,\r\n]+/);
  return { codec: codec?.trim() || null, sampleRateHz: parseStrictPositiveInteger(rate) ?? null };
};
