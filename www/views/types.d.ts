/** The shapes that the Rust library writes, as far as the views read them. */

export type Verdict = "pass" | "fail" | "none";
export type Status = "ok" | "no_weld" | "out_of_range" | "other_rig" | "unseen";

export type Constant =
  "sigma" | "spatter_threshold" | "spatter_max_side" | "zone_threshold" | "zone_min_area" | "exclusion_radius";

export interface Setup extends Record<Constant, number> {
  confirm_peaks?: boolean;
  drop_thresholds?: number[];
  pool_threshold?: number;
  core_pixels?: number;
  outside_light?: boolean;
  region?: number[];
}

export interface Settings {
  setup: Setup;
  range: [number, number] | null;
  literal: boolean;
  mm_per_pixel: number | null;
  /** The engine's number for a camera's stuck pixels and fixed pattern. */
  sensor: number | null;
}

export interface Spread {
  median: number;
  low: number;
  high: number;
}

export interface PoolSummary extends Record<"length" | "width" | "area" | "emission" | "hollow", Spread> {
  unit: string;
  per_pixel: number;
  seam_evenness: Spread | null;
  seam_cooling: Spread | null;
}

export interface TrackSummary {
  count: number;
  too_slow: boolean;
  units: { length: string; time: string };
  ejection_rate: number | null;
  median_lifetime: number | null;
  median_speed: number | null;
  median_peak: number | null;
  median_cooling: number | null;
  median_diameter: number | null;
}

export interface Flights {
  width: number;
  height: number;
  /** Each speed, with its points. */
  paths: [number, number[][]][];
  /** Each lifetime, speed, direction, peak, cooling and diameter. */
  measures: number[][];
}

export interface Rule {
  name: string;
  threshold: number;
  decides: boolean;
  skill: {
    average_precision: number;
    constant_guess: number;
    beats_guess: boolean;
    caught_from_mm: number | null;
  } | null;
}

export interface Stretch {
  defect: string;
  decides: boolean;
  start_frame: number;
  end_frame: number;
}

export interface Summary {
  verdict: Verdict;
  reason?: string;
  finding?: string;
  notes: string[];
  frames: number;
  spatters: number;
  pool?: PoolSummary;
  tracks?: TrackSummary;
  welds: { start_frame: number; end_frame: number; flagged: Stretch[] }[];
  input: {
    name: string;
    format: string;
    simulated: boolean;
    fps: number | null;
    origin: { setup: Setup; size: string; pattern?: number } | null;
    detection: {
      backend: string;
      adapter: string;
      unit: string;
      range: [number, number];
      stuck_pixels: number;
      calibrated_because?: string;
    } | null;
  };
  model: {
    name: string | null;
    indications_only: boolean;
    net: string | null;
    envelope?: {
      limits: { feature: string; typical: number; range: number[] }[];
      left_out_failures: number;
      provenance?: { date: string | null; own_limits: string[] };
    };
    welds_in_part?: number;
    window: number;
    training_welds: number;
    rig: { size: string; fps: number | null };
    defects: Rule[];
  };
}

export interface WeldWindow {
  weld: number;
  start_frame: number;
  end_frame: number;
  status: Status;
  probabilities: number[];
}

/** Windows in a row that were not judged, for one reason. */
export interface Unjudged {
  start_frame: number;
  end_frame: number;
  status: Status;
  why: string;
}

export interface Rect {
  x: number;
  y: number;
  w: number;
  h: number;
}

/** What is drawn over a frame. */
export interface Overlay {
  frame: number;
  width: number;
  height: number;
  scale: number[];
  unit: string;
  zone_peak_celsius: number | null;
  zone: Rect | null;
  /** The lines of the pool's outline, each as x, y, x, y. */
  pool: number[][];
  covered: Rect[];
  zone_peak: number | null;
  exclusion_radius: number;
  region: number[] | null;
  spatter_count: number;
  spatters: Rect[];
}

/** One frame in all its stages. */
export interface Picture {
  overlay: Overlay;
  threshold: number;
  values: Float32Array;
  celsius: Float32Array;
  shades: Uint8Array;
  response: Float32Array;
  mask: Uint8Array;
}

/** A frame, the mean there, and the lowest and highest that it may be. */
export type BandPoint = [number, number, number | null, number | null];

/** One measure's means beside a taught model's limits. */
export interface Band {
  measure: string;
  /** In each mean, or null where that is each weld's all. */
  frames: number | null;
  is_own: boolean;
  pieces: BandPoint[][];
}

export interface View {
  summary: Summary;
  windows: WeldWindow[];
  only_measured: boolean;
  unjudged: Unjudged[];
  frames_per_point: number;
  series: Record<string, (number | null)[]>;
  /** The most telling first. */
  faults: (Stretch & { what: string })[];
  bands: Band[];
  tracks: Flights | null;
}

export interface Report extends View {
  version: string;
  speed_mm_s: number | null;
  key_frames: { caption: string; png: string; overlay: Overlay }[];
}

export interface IndexEntry {
  name: string;
  folder: string | null;
  verdict: Verdict | "error";
  explanation: string;
  frames: number | null;
  welds: number | null;
  spatters: number | null;
  drops: number | null;
}
