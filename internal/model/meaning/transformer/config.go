package transformer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// config is what we need of a model's config.json.
type config struct {
	Type       string         `json:"model_type"`
	Width      int            `json:"hidden_size"`
	Heads      int            `json:"num_attention_heads"`
	Layers     int            `json:"num_hidden_layers"`
	Epsilon    float64        `json:"layer_norm_eps"`
	Activation string         `json:"hidden_act"`
	Positions  int            `json:"max_position_embeddings"`
	Labels     map[int]string `json:"id2label"`

	// Only DeBERTa has these.
	Buckets           int      `json:"position_buckets"`
	FarthestDistance  int      `json:"max_relative_positions"`
	SharesKeys        bool     `json:"share_att_key"`
	AddsPositions     bool     `json:"position_biased_input"`
	PositionAttention []string `json:"pos_att_type"`
	PositionNorm      string   `json:"norm_rel_ebd"`
	Convolution       int      `json:"conv_kernel_size"`
	PoolerActivation  string   `json:"pooler_hidden_act"`
}

// parseConfig refuses a variant that would otherwise run and give wrong scores.
func parseConfig(file []byte) (c config, err error) {
	if err := json.Unmarshal(file, &c); err != nil {
		return c, err
	}
	if c.FarthestDistance < 1 {
		c.FarthestDistance = c.Positions
	}
	slices.Sort(c.PositionAttention)
	likeV3 := c.Buckets > 0 && c.SharesKeys && !c.AddsPositions && c.Convolution == 0 && c.PoolerActivation == "gelu" &&
		c.PositionNorm == "layer_norm" && slices.Equal(c.PositionAttention, []string{"c2p", "p2c"})
	switch {
	case c.Type != "bert" && !c.isDeBERTa():
		return c, fmt.Errorf("models of type %q are not supported", c.Type)
	case c.Activation != "gelu":
		return c, fmt.Errorf("the activation %q is not supported", c.Activation)
	case c.isDeBERTa() && !likeV3:
		return c, errors.New("only DeBERTa models that are laid out like v3 are supported")
	}
	return c, nil
}

func (c config) isDeBERTa() bool { return c.Type == "deberta-v2" }

func (c config) headWidth() int { return c.Width / c.Heads }
