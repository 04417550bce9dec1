"""The version. A checkout that was never installed has no package metadata to read it from."""

VERSION = "1.0.0"
