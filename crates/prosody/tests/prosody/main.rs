mod text;
mod timings;
