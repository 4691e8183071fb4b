package web

import (
	"context"
	"strconv"

	"sverka/internal/protocol"
)

type integer interface{ ~int | ~int32 | ~int64 }

// t is a message in the visitor's language; args are pairs of a placeholder and its value.
func t(ctx context.Context, id string, args ...string) string {
	return visitOf(ctx).locale.Text(id, args...)
}

// tn is the plural form of a message that suits n.
func tn[N integer](ctx context.Context, id string, n N, args ...string) string {
	return visitOf(ctx).locale.Count(id, int64(n), args...)
}

// word translates one of the protocol's values, such as a state.
func word[V ~string](ctx context.Context, group string, value V) string {
	return t(ctx, group+"."+string(value))
}

func num[N integer](ctx context.Context, n N) string { return visitOf(ctx).locale.Number(int64(n)) }

// optionalNum shows an unknown number as a dash, never as 0.
func optionalNum[N integer](ctx context.Context, n *N) string {
	if n == nil {
		return "—"
	}
	return num(ctx, *n)
}

func percent(ctx context.Context, share float64) string { return visitOf(ctx).locale.Percent(share) }

func dayName(ctx context.Context, date protocol.Date) string {
	day, err := date.Parse("date")
	if err != nil {
		return string(date)
	}
	return visitOf(ctx).locale.Day(day)
}

// digits is a number for a form or a URL.
func digits[N integer](n N) string { return strconv.FormatInt(int64(n), 10) }

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}

func may(ctx context.Context, roles ...protocol.Role) bool { return visitOf(ctx).who.May(roles...) }

func mayOperate(ctx context.Context) bool { return may(ctx, protocol.RoleOperator) }

// typed is what the visitor put into a field of a refused form, or else its present value.
func typed(ctx context.Context, name, present string) string {
	if form := visitOf(ctx).form; form.Has(name) {
		return form.Get(name)
	}
	return present
}

func stringsOf[V ~string](values []V) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
