"""Write a checkpoint's averaged network as the ONNX file that ships, with 8-bit weights and activations.

python -m benchmarks.training.export CHECKPOINT app/detection/person.onnx --data FOLDER...
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from benchmarks.training.collage import Collage
from benchmarks.training.example import SIZE, Dice
from benchmarks.training.exposure import Exposure
from benchmarks.training.framing import Framing
from benchmarks.training.network import INPUT_UNIT, Network
from roomtrack.kernels.pixels.encoding import CHANNELS

CALIBRATION_EXAMPLES = 128
CLIPPED_PERCENT = 0.002
FILTER_LENGTH = 2.0
"""Where the optimiser leaves a filter. Normalising hides the length, but it sets how fast the filter learns."""
MOST_WEIGHT = 63
"""Seven bits, since on x86 without VNNI the sum of two products of eight can overflow."""


class Graph:
    """Turns the traced network into quantised operators. Each activation is unsigned, with a scale of its own."""

    def __init__(self, network: Network, patches: np.ndarray) -> None:
        self._nodes, self._constants = [], []
        traced = torch.fx.symbolic_trace(network, concrete_args={})
        runner = torch.fx.Interpreter(traced, garbage_collect_values=False)
        runner.run((torch.from_numpy(patches).float() - 128) / INPUT_UNIT)
        self._network, self._values, self._scales = network, runner.env, {}
        for node in traced.graph.nodes:
            self._convert(node)

    def model(self) -> onnx.ModelProto:
        patches = helper.make_tensor_value_info("patches", onnx.TensorProto.UINT8, [1, "rows", "columns", CHANNELS])
        shape = [1, None, None, self._network.head.out_channels]
        outputs = helper.make_tensor_value_info("outputs", onnx.TensorProto.FLOAT, shape)
        graph = helper.make_graph(self._nodes, "roomtrack", [patches], [outputs], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def _convert(self, node: torch.fx.Node) -> None:
        module = self._network.get_submodule(node.target) if node.op == "call_module" else None
        if node.target == "permute" and node.args[0].op == "placeholder":
            self._add("Transpose", ["patches"], node.name, perm=[0, 3, 1, 2])
            self._scales[node] = 1 / INPUT_UNIT, 128
        elif isinstance(module, nn.ReLU):
            norm = node.args[0]
            convolution = norm.args[0]
            layers = (self._network.get_submodule(each.target) for each in (convolution, norm))
            self._convolve(nn.utils.fuse_conv_bn_eval(*layers), convolution.args[0], node)
        elif node.name.startswith("add"):
            inputs = [name for each in node.args for name in self._quantised(each)]
            self._add("QLinearAdd", inputs + self._measure(node), node.name, domain="com.microsoft")
        elif node.name.startswith("interpolate"):
            # It takes the size of what it is added to, so that the file runs on a picture of any size.
            sizes, (addition,) = f"{node.name}_sizes", node.users
            self._add("Shape", [addition.args[0].name], sizes)
            nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            self._add("Resize", [node.args[0].name, "", "", sizes], node.name, **nearest)
            self._scales[node] = self._scales[node.args[0]]
        elif module is self._network.head:
            self._finish(node.args[0].args[0])

    def _convolve(self, layer: nn.Conv2d, source: torch.fx.Node, node: torch.fx.Node) -> None:
        weights, bias = layer.weight.detach().numpy(), layer.bias.detach().numpy()
        steps = np.maximum(abs(weights).max((1, 2, 3)), 1e-6) / MOST_WEIGHT
        codes = np.round(weights / steps[:, None, None, None]).astype(np.int8)
        filters = [self._constant(each) for each in (codes, steps, np.zeros(len(steps), np.int8))]
        bias = self._constant(np.round(bias / steps / self._scales[source][0]).astype(np.int32))
        shape = {"kernel_shape": layer.kernel_size, "strides": layer.stride, "pads": layer.padding * 2}
        self._add("QLinearConv", [*self._quantised(source), *filters, *self._measure(node), bias], node.name, **shape)

    def _finish(self, features: torch.fx.Node) -> None:
        """The last layer stays in floating point, or boxes would move in steps."""
        head, (name, *scale) = self._network.head, self._quantised(features)
        self._add("Transpose", [name], "places", perm=[0, 2, 3, 1])
        self._add("DequantizeLinear", ["places", *scale], "features")
        self._add("MatMul", ["features", self._constant(head.weight.detach().flatten(1).T.numpy())], "products")
        self._add("Add", ["products", self._constant(head.bias.detach().numpy())], "outputs")

    def _measure(self, node: torch.fx.Node) -> list[str]:
        self._scales[node] = np.percentile(self._values[node].numpy(), 100 - CLIPPED_PERCENT) / 255, 0
        return self._quantised(node)[1:]

    def _quantised(self, node: torch.fx.Node) -> list[str]:
        scale, zero = self._scales[node]
        return [node.name, self._constant(np.array(scale, np.float32)), self._constant(np.array(zero, np.uint8))]

    def _constant(self, values: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(values.copy(), f"constant_{len(self._constants)}"))
        return self._constants[-1].name

    def _add(self, operator: str, inputs: list[str], output: str, **attributes: object) -> None:
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))


@torch.no_grad()
def restore(network: Network, exported: Path, patches: np.ndarray) -> None:
    """Undo an export, so that training can go on from it. `patches` give the statistics that it folded away."""
    graph = onnx.load(exported).graph
    constants = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    remaining = (node.input for node in graph.node if node.op_type == "QLinearConv")
    head_weights, head_bias = (constants[node.input[1]] for node in graph.node[-2:])

    def unfold(layer: nn.Sequential, arguments: tuple[torch.Tensor]) -> None:
        (convolution, norm, _), names = layer, next(remaining)
        input_step, codes, steps, bias = (constants[names[place]] for place in (1, 3, 4, 8))
        weights = codes * steps.view(-1, 1, 1, 1)
        gains = FILTER_LENGTH / weights.flatten(1).norm(dim=1).clamp(min=1e-9)
        convolution.weight[:] = weights * gains.view(-1, 1, 1, 1)
        norm.running_var[:], norm.running_mean[:] = torch.var_mean(convolution(*arguments), (0, 2, 3))
        norm.weight[:] = (norm.running_var + norm.eps).sqrt() / gains
        norm.bias[:] = bias * steps * input_step + norm.running_mean / gains

    layers = [each for each in network.modules() if isinstance(each, nn.Sequential) and isinstance(each[0], nn.Conv2d)]
    hooks = [layer.register_forward_pre_hook(unfold) for layer in layers]
    network.eval()((torch.from_numpy(patches).float() - 128) / INPUT_UNIT)
    for hook in hooks:
        hook.remove()
    network.train().head.weight[..., 0, 0] = head_weights.T
    network.head.bias[:] = head_bias


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="folders of archives, to calibrate on")
    arguments = parser.parse_args()
    dice = Dice(0)
    collage, exposure, framing = Collage(arguments.data, dice), Exposure(dice), Framing(dice)
    examples = [exposure.expose(make()) for make in [collage.room, collage.photograph] * (CALIBRATION_EXAMPLES // 2)]
    export(arguments.checkpoint, arguments.output, np.stack([framing.show(each, SIZE).patches for each in examples]))


def export(checkpoint: Path, output: Path, patches: np.ndarray) -> None:
    network = Network().eval()
    network.load_state_dict(torch.load(checkpoint)["average"])
    with torch.no_grad():
        onnx.save(Graph(network, patches).model(), output)


if __name__ == "__main__":
    main()
