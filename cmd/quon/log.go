package main

import (
	"flag"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// addLogFlags adds --log-level and --log-json. The function that it returns makes the logger, once they are parsed.
func addLogFlags(cmd *cobra.Command) func() *zap.Logger {
	level := zapcore.InfoLevel
	cmd.Flags().AddGoFlag(&flag.Flag{Name: "log-level", Value: &level, Usage: "least `LEVEL` to log: debug, info, warn or error"})
	asJSON := cmd.Flags().Bool("log-json", false, "log one JSON object a line")
	return func() *zap.Logger {
		format := zap.NewProductionEncoderConfig()
		format.EncodeTime, format.EncodeDuration = zapcore.ISO8601TimeEncoder, zapcore.StringDurationEncoder
		encoder := zapcore.NewConsoleEncoder(format)
		if *asJSON {
			encoder = zapcore.NewJSONEncoder(format)
		}
		return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(cmd.ErrOrStderr())), level))
	}
}
